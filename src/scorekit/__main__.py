from scorekit.cli import main

raise SystemExit(main())

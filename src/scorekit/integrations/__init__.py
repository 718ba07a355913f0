"""What Scorekit attaches to: functions, agent frameworks, other tools' metrics and OpenTelemetry."""

"""A gluten checker as a four-step scorer.

With OPENAI_API_KEY set it asks GPT-4o. Without, a word list stands in for the model.
"""

import os

from pydantic import BaseModel
from recipes import RECIPES, look_up_gluten

from scorekit import Prompt, create_scorer
from scorekit.testing import ScriptedJudge


class Gluten(BaseModel):
    sources: list[str]


def explain(step):
    sources = step.analyzed.sources
    return f"Gluten in: {', '.join(sources)}." if sources else "No gluten."


judge = "openai:gpt-4o" if os.getenv("OPENAI_API_KEY") else ScriptedJudge(look_up_gluten)
gluten_free = (
    create_scorer("gluten_free", description="The recipe has no gluten.", judge=judge)
    .preprocess(lambda step: step.run.output_text.strip())
    .analyze(Prompt(lambda step: f"List the sources of gluten in the recipe.\n\n{step.preprocessed}", output=Gluten))
    .generate_score(lambda step: not step.analyzed.sources)
    .generate_reason(explain)
)

if __name__ == "__main__":
    for recipe in RECIPES:
        score = gluten_free.score(input="What can I cook tonight?", output=recipe)
        print(score.value, score.reason or score.error)

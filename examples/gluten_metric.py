"""A gluten checker as a metric class with its own judge. Scorekit runs it unchanged.

With OPENAI_API_KEY set it asks GPT-4o. Without, a word list stands in for the model.
"""

import os

from pydantic import BaseModel
from pydantic_ai import Agent, ModelResponse, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from recipes import RECIPES, look_up_gluten

from scorekit import from_metric


class Gluten(BaseModel):
    sources: list[str]


class GlutenJudge:
    def __init__(self, model):
        self.agent = Agent(model, output_type=Gluten, instructions="List the sources of gluten in the recipe.")

    async def find_sources(self, recipe):
        return (await self.agent.run(recipe)).output.sources


class GlutenMetric:
    """The recipe has no gluten."""

    def __init__(self, model):
        self.judge = GlutenJudge(model)

    async def measure(self, input, output):
        sources = await self.judge.find_sources(output.strip())
        reason = f"Gluten in: {', '.join(sources)}." if sources else "No gluten."
        return {"score": 0 if sources else 1, "info": {"reason": reason}}


def stand_in(messages, info):
    found = look_up_gluten(messages[-1].parts[-1].content)
    return ModelResponse([ToolCallPart(info.output_tools[0].name, found)])


model = "openai:gpt-4o" if os.getenv("OPENAI_API_KEY") else FunctionModel(stand_in)
gluten_free = from_metric(GlutenMetric(model), name="gluten_free")

if __name__ == "__main__":
    for recipe in RECIPES:
        score = gluten_free.score(input="What can I cook tonight?", output=recipe)
        print(score.value, score.reason or score.error)

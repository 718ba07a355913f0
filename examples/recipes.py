"""What both gluten checkers score, and what stands in for their model when there is no key."""

import re

RECIPES = [
    "Boil the pasta, and toss it with tomatoes and basil.",
    "Steam the rice, and top it with salmon and avocado.",
    "Simmer the barley in stock, and serve it with rye bread.",
    "Roast the potatoes with rosemary.",
]


def look_up_gluten(text):
    return {"sources": re.findall(r"\b(?:barley|couscous|pasta|rye|seitan|spelt|wheat)\b", text.lower())}

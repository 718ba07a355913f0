import base64

from agents import Agent, Runner, SQLiteSession, Usage, function_tool
from agents.testing import ModelStep, ScriptedModel, assistant_message, function_call

from tests.support.frameworks.shop import INSTRUCTIONS, SECRET, move, stock


def _respond(call):
    content = [item["content"] for item in call.input if item.get("role") == "user"][-1]
    question = content if isinstance(content, str) else content[0]["text"]
    next = move(question, call.input[-1].get("call_id") == "stock-call")
    calls = [function_call("stock", {"item": next.item}, call_id="stock-call")] if next.item else []
    usage = Usage(requests=1, input_tokens=10, output_tokens=2, total_tokens=12)
    return ModelStep(output=[assistant_message(next.text), *calls], usage=usage)


def agent(tool=stock, name="shop", **options):
    model = ScriptedModel([ModelStep.respond(_respond)] * 200)
    return Agent(name=name, instructions=INSTRUCTIONS, model=model, tools=[function_tool(tool)], **options)


def with_picture(texts, picture):
    image = {"type": "input_image", "image_url": f"data:image/png;base64,{base64.b64encode(picture).decode()}"}
    return [{"role": "user", "content": [*({"type": "input_text", "text": text} for text in texts), image]}]


async def ask(agent, question):
    return (await Runner.run(agent, question, context={"key": SECRET})).final_output


def ask_sync(agent, question):
    return Runner.run_sync(agent, question).final_output


async def converse(agent, questions, thread_id):
    session = SQLiteSession(thread_id)
    for question in questions:
        await Runner.run(agent, question, session=session)
    session.close()


async def stream(agent, question):
    result = Runner.run_streamed(agent, question)
    try:
        async for event in result.stream_events():
            if event.type == "raw_response_event" and event.data.type == "response.output_text.delta":
                yield event.data.delta
    except GeneratorExit:
        result.cancel()
        raise

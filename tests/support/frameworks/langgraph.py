import base64
import json
import time
from contextlib import aclosing

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, SystemMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from tests.support.frameworks.shop import INSTRUCTIONS, SECRET, move, stock


def _move(messages):
    return move([message for message in messages if message.type == "human"][-1].text, messages[-1].type == "tool")


class ShopModel(BaseChatModel):
    """LangChain's own fakes reply in a fixed order, which concurrent runs would mix."""

    _llm_type = property(lambda self: "shop")

    def _generate(self, messages, *args, **kwargs):
        next = _move(messages)
        calls = [{"name": "stock", "args": {"item": next.item}, "id": "stock-call"}] if next.item else []
        usage = {"input_tokens": 10, "output_tokens": 2, "total_tokens": 12}
        message = AIMessage(next.text, tool_calls=calls, usage_metadata=usage)
        return ChatResult(generations=[ChatGeneration(message=message)])

    def _stream(self, messages, *args, **kwargs):
        next = _move(messages)
        for chunk in next.chunks:
            yield ChatGenerationChunk(message=AIMessageChunk(chunk))
            time.sleep(0.01)
        if next.item:
            call = {"name": "stock", "args": json.dumps({"item": next.item}), "id": "stock-call", "index": 0}
            yield ChatGenerationChunk(message=AIMessageChunk("", tool_call_chunks=[call]))


class State(MessagesState):
    api_key: str


def agent(tool=stock, name="shop", **options):
    def model(state):
        return {"messages": [ShopModel().invoke([SystemMessage(INSTRUCTIONS), *state["messages"]])]}

    graph = StateGraph(State).add_node(model).add_node(ToolNode([tool]))
    graph.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
    return graph.compile(name=name, **options)


def with_picture(texts, picture):
    image = {"type": "image", "base64": base64.b64encode(picture).decode(), "mime_type": "image/png"}
    return [*({"type": "text", "text": text} for text in texts), image]


def asking(question):
    return {"messages": [{"role": "user", "content": question}], "api_key": SECRET}


async def ask(graph, question):
    return (await graph.ainvoke(asking(question), {"configurable": {"key": SECRET}}))["messages"][-1].text


def ask_sync(graph, question):
    return graph.invoke(asking(question))["messages"][-1].text


async def converse(graph, questions, thread_id):
    graph.checkpointer = InMemorySaver()
    for question in questions:
        await graph.ainvoke(asking(question), {"configurable": {"thread_id": thread_id}})


async def stream(graph, question):
    async with aclosing(graph.astream(asking(question), stream_mode="messages")) as messages:
        async for message, _ in messages:
            if isinstance(message, AIMessage):
                yield message.text

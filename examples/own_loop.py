"""Play one task with any model behind an OpenAI-compatible endpoint: python examples/own_loop.py MODEL"""

import sys

import openai

import replan

client = openai.OpenAI()  # reads OPENAI_BASE_URL and OPENAI_API_KEY
episode = replan.Episode(replan.load_pack("port").pick(split="starter", index=0))
messages = [{"role": "user", "content": episode.prompt}]
while not episode.done:
    reply = client.chat.completions.create(model=sys.argv[1], messages=messages, tools=replan.tools("port"))
    message, cut_off = reply.choices[0].message, reply.choices[0].finish_reason == "length"
    messages.append(message)
    for call in message.tool_calls or []:
        step = episode.step(call.function.name, call.function.arguments, cut_off=cut_off)
        messages.append({"role": "tool", "tool_call_id": call.id, "content": step.text})
        if step.refused:
            call.function.arguments = "{}"  # servers refuse a history that has broken JSON in it
    if not message.tool_calls:
        messages.append({"role": "user", "content": episode.reply(message.content, cut_off=cut_off).text})
print(episode.reward)

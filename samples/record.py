"""Records the runs in `recorded/`: a small local model answers each question from each part of the corpus.

pip install torch==2.13.0 transformers==5.27.1
python samples/record.py
"""

import copy
import json
import math
import re
import zlib
from collections import Counter
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

HERE = Path(__file__).parent
MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
COMMIT = "a10cc1512eabd3dde888204e902eca88bddb4951"
TEMPERATURE = 0.7
ABSTENTION = "The notes do not say."
SYSTEM = f'Answer in one sentence, using only the notes. If the answer is not in the notes, reply "{ABSTENTION}"'
# A model this small never abstains unless it has seen it done.
EXAMPLES = [
    ("A storm closed the bridge last winter.", "Who designed the bridge?", ABSTENTION),
    ("The mayor opened the new library in spring.", "Who opened the library?", "The mayor opened the library."),
]
# The passages retrieved, max_tokens, and the seed of each run. The runs of one setup share their prompts.
SETUPS = [(2, 32, {"seed-1": 1, "seed-2": 2, "seed-3": 3}), (5, 64, {"wide": 1})]
BATCH = 16


def words(text):
    return re.findall(r"\w+", text.lower())


def retrieve(question, part, count):
    """The best paragraphs of a part, by the cosine of their TF-IDF vectors."""
    passages = (HERE / "corpus" / f"{part}.txt").read_text("utf-8").strip().split("\n\n")
    holders = Counter(word for passage in passages for word in set(words(passage)))

    def vector(text):
        weights = {w: n * math.log((len(passages) + 1) / (holders[w] + 0.5)) for w, n in Counter(words(text)).items()}
        return {word: weight / math.hypot(*weights.values()) for word, weight in weights.items()}

    asked, found = vector(question), []
    for number, text in enumerate(passages, 1):
        score = sum(weight * asked.get(word, 0) for word, weight in vector(text).items())
        found.append({"id": f"{part}#{number}", "text": text, "score": round(score, 4)})
    return sorted(found, key=lambda passage: -passage["score"])[:count]


def user_turn(notes, question):
    return {"role": "user", "content": "Notes:\n" + "\n".join(notes) + f"\n\nQuestion: {question}"}


def opening():
    turns = [{"role": "system", "content": SYSTEM}]
    for note, question, answer in EXAMPLES:
        turns += [user_turn([note], question), {"role": "assistant", "content": answer}]
    return turns


class Sampler:
    """Reads the shared opening once, and each prompt once for all of its seeds."""

    def __init__(self):
        self.tokenizer = AutoTokenizer.from_pretrained(MODEL, revision=COMMIT)
        self.model = AutoModelForCausalLM.from_pretrained(MODEL, revision=COMMIT, dtype=torch.float32)
        self.opening = self.encode(opening(), prompt=False)
        self.cache = self.model(torch.tensor([self.opening]), logits_to_keep=1).cache

    def encode(self, messages, prompt=True):
        text = self.tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=prompt)
        return self.tokenizer.encode(text)

    def step(self, tokens, mask, cache):
        positions = (mask.cumsum(1) - 1)[:, -tokens.shape[1] :]
        output = self.model(tokens, attention_mask=mask, position_ids=positions, cache=cache, logits_to_keep=1)
        return output.logits[:, -1]

    def sample(self, prompts, seeds, max_tokens):
        """The tokens of a reply to each prompt under each seed, prompt by prompt."""
        shared, width, stop = len(self.opening), max(map(len, prompts)), self.tokenizer.eos_token_id
        tokens = torch.tensor([[stop] * (width - len(p)) + p[shared:] for p in prompts])
        mask = torch.tensor([[1] * shared + [0] * (width - len(p)) + [1] * (len(p) - shared) for p in prompts])
        cache = copy.deepcopy(self.cache)
        cache.batch_repeat_interleave(len(prompts))
        logits = self.step(tokens, mask, cache).repeat_interleave(len(seeds), 0)
        mask = mask.repeat_interleave(len(seeds), 0)
        cache.batch_repeat_interleave(len(seeds))
        # A stream of its own for each prompt and seed, so that no reply depends on the rest of its batch.
        streams = [torch.Generator().manual_seed(zlib.crc32(f"{s} {p}".encode())) for p in prompts for s in seeds]
        replies = [[] for _ in streams]
        active = list(range(len(streams)))
        while True:
            for row, chances in zip(active, (logits / TEMPERATURE).softmax(-1), strict=True):
                replies[row].append(torch.multinomial(chances, 1, generator=streams[row]).item())
            going = [i for i, row in enumerate(active) if replies[row][-1] != stop and len(replies[row]) < max_tokens]
            if not going:
                return replies
            active = [active[i] for i in going]
            cache.batch_select_indices(torch.tensor(going))
            mask = torch.nn.functional.pad(mask[going], (0, 1), value=1)
            logits = self.step(torch.tensor([replies[row][-1:] for row in active]), mask, cache)

    def response(self, prompt, reply):
        """In the shape of a Chat Completions response."""
        message = {"role": "assistant", "content": self.tokenizer.decode(reply, skip_special_tokens=True)}
        reason = "stop" if reply[-1] == self.tokenizer.eos_token_id else "length"
        return {
            "object": "chat.completion",
            "model": f"{MODEL}@{COMMIT[:12]}",
            "choices": [{"index": 0, "message": message, "finish_reason": reason}],
            "usage": {"prompt_tokens": len(prompt), "completion_tokens": len(reply)},
        }


def grade(item, answer):
    """The harness's grade: the gold answer where the part has one, and an abstention where it has none."""
    if item["answerable"]:
        return item["expected"].lower() in answer.lower()
    return bool(re.search(r"(\bnot|n't) (say|mention|state|specif|provide|in the notes)", answer))


def record(sampler, items, passages, max_tokens, seeds):
    """Yields the name of a run and one of its records."""
    contexts = [retrieve(item["question"], item["scope"], passages) for item in items]
    chats = [
        [*opening(), user_turn([passage["text"] for passage in found], item["question"])]
        for item, found in zip(items, contexts, strict=True)
    ]
    prompts = [sampler.encode(chat) for chat in chats]
    replies = iter(sampler.sample(prompts, list(seeds.values()), max_tokens))
    for item, found, chat, prompt in zip(items, contexts, chats, prompts, strict=True):
        for name, seed in seeds.items():
            settings = {"temperature": TEMPERATURE, "max_tokens": max_tokens, "seed": seed}
            response = sampler.response(prompt, next(replies))
            score = grade(item, response["choices"][0]["message"]["content"])
            request = {"model": MODEL, "messages": chat, **settings}
            yield name, item | {"contexts": found, "score": score, "request": request, "response": response}


@torch.inference_mode()
def main():
    torch.set_num_threads(1)
    sampler = Sampler()
    items = [json.loads(line) for line in (HERE / "questions.jsonl").read_text("utf-8").splitlines()]
    for passages, max_tokens, seeds in SETUPS:
        lines = {name: [] for name in seeds}
        for start in range(0, len(items), BATCH):
            for name, exchange in record(sampler, items[start : start + BATCH], passages, max_tokens, seeds):
                lines[name].append(json.dumps(exchange) + "\n")
        for name, run in lines.items():
            (HERE / "recorded" / f"{name}.jsonl").write_text("".join(run), "utf-8")
            print(f"Recorded {name}.", flush=True)


if __name__ == "__main__":
    main()

"""The names that people give to fields. Patterns match a whole name in snake case; earlier ones win."""

import re
from functools import lru_cache

from retrolint.readers.values import snake_case

_OWN = "generated|model|system|llm|rag|predicted|pred|actual|ai|bot|chatbot|assistant|agent|candidate|our|gen"
_REPLY = "answer|response|output|reply|completion|prediction|generation"
_GOLD = "gold|golden|expected|reference|ref|ground_truth|groundtruth|gt|target|ideal|correct|true|oracle|human"
_ABOUT = "contains|reason|note|comment|explanation|feedback|file|path|type|format|id|template|schema|error|source"
_PASSAGES = "contexts?|chunks?|docs?|documents?|passages?|nodes|snippets|excerpts?|sources?"
_FOUND = r"retrieved|retrieval|reranked|used|top(?:_?k|_?\d+)?|source|rag|search|final"

NAMES: dict[str, tuple[str, ...]] = {
    "request": ("request|request_body|request_json|raw_request|model_input|input_body_json|req|payload|body|kwargs",),
    "response": (
        "response|response_body|response_json|raw_response|api_response|model_output|output_body_json|resp|res"
        "|completion|output|result|response_obj",
    ),
    "id": (
        "id",
        "(?:question|query|item|sample|example|case|test|test_case|problem|probe|custom|record|instance)_?id|qid",
        "item|task_id|uid|idx|index|sample|case|probe|no|number",
    ),
    "scope": ("scope",),
    "repeat": ("repeat|repetition|rep|trial|epoch|attempt|run|run_(?:index|idx|number)|sample_(?:index|idx)",),
    "expected_ids": (
        rf"(?:{_GOLD}|relevant)_(?:(?:{_PASSAGES})_)?ids?",
        rf"(?:{_GOLD})_(?:sources?|docs?|documents?|files?)",
    ),
    "expected": (
        "expected",
        rf"(?:{_GOLD})_(?:{_REPLY}|label|summary|result|text|value)s?",
        "ground_?truths?|gold|golden|references?|targets?|ideal|gt|truth|answer_(?:gt|gold|key|true)|solution",
    ),
    "answerable": ("(?:is_)?answerable|should_answer",),
    "answer": (
        rf"(?:{_OWN})_(?:{_REPLY}|text|summary)s?|(?:{_REPLY})_(?:{_OWN})",
        r"(?:raw_|full_)?(?:response|output|reply|completion|prediction|generation|hypothesis)s?(?:_text|_content)?"
        r"|generated|predicted|pred|actual|assistant",
        "answers?|answer_text|respuesta|resposta|antwort|r[ée]ponse|risposta|ответ|回答|答案|답변",
        rf"\w+_(?:answer|response|output|reply|completion)|(?:{_REPLY})_(?!{_ABOUT})\w+",
        "result|executed_result|summary|translation|a",
    ),
    "question": (
        "question",
        "(?:user_|input_|original_)?(?:question|query)(?:_text)?|user_input|user_message|questions|queries"
        "|pregunta|pergunta|frage|domanda|вопрос|问题|質問|질문",
        "instruction|problem",
        "(?:user_|full_|final_|rendered_|input_)?prompt(?:_text)?|messages|conversations?|chat",
        "inputs?|input_text|request|user|q",
    ),
    "contexts": (
        "contexts",
        rf"(?:{_FOUND})_(?:{_PASSAGES}|texts?|results?|contents?|items|evidence)(?:_texts?)?|retrieved|retrievals?",
        rf"(?:{_PASSAGES})(?:_(?:texts?|used|retrieved|str|previews?))?|relevant_(?:{_PASSAGES})|ctxs|evidence|knowledge"
        r"|article|hits|contextos?|kontext|контекст|上下文",
    ),
    "context_ids": (rf"(?:{_FOUND})_(?:(?:{_PASSAGES})_)?ids|(?:context|chunk|doc)_ids",),
    "context_scores": (rf"(?:{_FOUND}|similarity|context|chunk)_scores",),
    "system": ("system|system_prompt|system_message|instructions",),
    "history": ("(?:chat_|conversation_)?history",),
    "citations": ("citations|(?:cited_|source_)?urls|links|sources",),
    "program": ("program|code|generated_code|script",),
    "program_output": ("executed_result|(?:execution|program|code|exec)_(?:result|output)|stdout",),
    "exit_code": ("exit_code|return_?code",),
    "verified": ("verified",),
    "reasoning": ("reasoning|reasoning_content|thinking|thoughts?|chain_of_thought",),
    "model": (
        "model",
        "model_(?:name|id)|llm|llm_(?:model|name)|generator(?:_model)?|(?:generation|answer|chat)_model|engine",
    ),
    "params": ("params|(?:hyper)?parameters|settings|(?:generation|sampling|model)_(?:config|params|kwargs)",),
    "finish_reason": ("(?:finish|stop|done)_reason",),
    "error": ("error", "error_(?:message|msg)|err|exception"),
    "latency_ms": ("(?:total_)?(?:latency|duration|elapsed|response_time|time)_ms",),
    "latency_s": ("(?:total_)?(?:latency|duration|elapsed|response_time|time)_(?:s|secs?|seconds)|secs|seconds",),
    "time": ("time|timestamp|created_at|datetime|date|ts",),
}  # fmt: skip
PATTERNS = {field: [re.compile(pattern) for pattern in patterns] for field, patterns in NAMES.items()}

PARAMETER = re.compile(
    "temperature|top_[pk]|min_p|seed|max_(?:new_|output_|completion_)?tokens|(?:frequency|presence|repetition)_penalty"
    "|num_ctx|num_predict|reasoning_effort|chunk_(?:size|overlap)|k"
)
# What one file compares. A column of these splits it into runs where the same item appears under several values.
VARIANT = re.compile(
    r"(?:config|configuration|variant|system|experiment|method|arm|provider|condition|pipeline|strategy|approach|mode"
    r"|retriever|setup|run|prompt_(?:version|variant|template)|version)(?:_(?:name|id|label))?"
)
COLLECTION = re.compile("(?:dataset|benchmark|task|subset|split|suite)(?:_name)?")
TAG = re.compile(
    r"(?:\w+_)?(?:category|set|type|kind|topic|subject|domain|difficulty|level|language|lang|tag|class|bucket|segment"
    r"|intent|tier)"
)
VERDICT = re.compile(
    r"(?:\w+_)?(?:score|grade|verdict|correct|correctness|pass|passed|success|result|status|judge?ment)"
)
REMARK = re.compile(
    r"(?:\w+_)?(?:reasons?|reasoning|notes?|comments?|explanation|rationale|feedback|description|name|title)"
)

_GOLD_WORD = re.compile(rf"(?:^|_)(?:{_GOLD}|truths?|references|targets|labels?|annotations?)(?:_|$)")
_JUDGE_WORD = re.compile(
    r"(?:^|_)(?:judge[ds]?|judge?ment|grader|grading|evaluator|critic|critique|embedding|spans)(?:_|$)"
)
_NOT_A_SCORE = re.compile(
    r"(?:^|_)(?:ids?|idx|index|tokens?|usage|ms|secs?|seconds|time|times|timings?|timestamp|latency|duration|elapsed|ttft|tps"
    r"|cost|usd|price|seed|epoch|order|line|row|page|group|year|date|version|port|chars|length|len|size|bytes|threshold"
    r"|retries|attempts?|unnamed|created|status_code|http_status|stream|cached|batch|step|turn|config|metadata|meta)(?:_|$)"
    r"|(?:^|_)(?:answer|prediction|parsed|extracted)$"
    r"|^(?:n|i|no|num|number|rank|level|difficulty|status|fold|shard|code|run|item)$"
    r"|^(?:n|num)_(?:contexts?|chunks|docs|documents|retrieved|words|shots?|sources)$|^(?:word|char|context|chunk)_count$"
)
_MEASURE_WORD = re.compile(r"(?:^|_)(?:f1|precision|recall|accuracy|score|overlap|match|correct)(?:_|$)")


def names_field(name: str, field: str) -> bool:
    return any(pattern.fullmatch(snake_case(name)) for pattern in PATTERNS[field])


@lru_cache(maxsize=4096)
def is_known(name: str) -> bool:
    return snake_case(name) in ("score", "scores") or any(names_field(name, field) for field in PATTERNS)


def is_gold(name: str) -> bool:
    return bool(_GOLD_WORD.search(snake_case(name)))


def is_about_a_judge(name: str) -> bool:
    return bool(_JUDGE_WORD.search(snake_case(name)))


def may_be_a_score(name: str) -> bool:
    """`token_f1` is a score, and `total_tokens` is not."""
    name = snake_case(name)
    return (
        bool(name)
        and not PARAMETER.fullmatch(name)
        and (not _NOT_A_SCORE.search(name) or bool(_MEASURE_WORD.search(name)))
    )

"""An OpenAI-compatible chat endpoint, asked for JSON."""

import json
import math
import re
from typing import Any

from ..errors import HttpError, Unreachable, Unreadable
from ..net.transport import Transport, split_credentials
from ..settings import Settings
from ..text.cjk import CJK_LETTERS
from ..text.wording import one_line
from ..web.secrets import blank_secrets
from .schema import Schema

Messages = list[dict[str, str]]
_ADVICE = {
    401: "Check LLM_API_KEY.",
    403: "Check LLM_API_KEY.",
    404: "Check LLM_BASE_URL (it often ends in /v1) and LLM_MODEL.",
}
_TOO_LONG = re.compile(r"context.{0,12}(?:size|length|window)|too many tokens|too long", re.I)
# Roughly a token each: a word, a few digits, a run of punctuation, or two Chinese characters.
_TOKEN = re.compile(rf"[{CJK_LETTERS}]{{1,2}}|\d{{1,3}}|[^\W\d{CJK_LETTERS}]+|[^\w\s]+")
_MIN_CONTEXT_TOKENS = 1000


class TooLong(HttpError):
    """The prompt does not fit the model's context."""


class LlmClient:
    def __init__(self, settings: Settings, transport: Transport) -> None:
        base, mark, query = (settings.llm_base_url or "").partition("?")
        self._address = f"{base.rstrip('/').removesuffix('/chat/completions')}/chat/completions{mark}{query}"
        self._host = split_credentials(self._address)[0].authority
        self._name = settings.llm_model
        self._key = settings.llm_api_key.get_secret_value() if settings.llm_api_key else ""
        self._transport = transport
        self._secrets = settings.secrets
        self._extras: dict[str, Any] = {}  # what this endpoint has asked for

    async def answer(self, messages: Messages, schema: Schema) -> str:
        """Asks in the strictest way that the endpoint takes: bound to the schema, in JSON mode, or plainly."""
        formats: list[dict[str, Any]] = [
            {"type": "json_schema", "json_schema": {"name": "extraction", "schema": schema}}
        ]
        if schema.get("type", "object") == "object":  # JSON mode gives nothing else
            formats.append({"type": "json_object"})
        for response_format in formats:
            try:
                return await self.ask(messages, {"response_format": response_format, "temperature": 0})
            except HttpError as error:
                if isinstance(error, TooLong) or error.status not in (400, 422, 500):
                    raise
        return await self.ask(messages, {})  # some reasoning models refuse any temperature

    async def ask(self, messages: Messages, options: dict[str, Any]) -> str:
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {self._key}"} if self._key else {})
        request = json.dumps({"model": self._name, "messages": messages, **options, **self._extras}).encode()
        try:
            response, body = await self._transport.call_endpoint(self._address, headers, request)
        except Unreachable as error:
            raise Unreachable(
                f"The model at {self._host} is not answering: {error.cause}.", "Check LLM_BASE_URL."
            ) from None
        if response.status_code == 400 and b"enable_thinking" in body and not self._extras:
            self._extras = {"enable_thinking": False}  # DashScope's open Qwen3 models think only when streaming
            return await self.ask(messages, options)
        if (status := response.status_code) != 200:
            raise self._failure(status, blank_secrets(body, self._secrets).decode(errors="replace"))
        try:
            completion = json.loads(body)
            choice = completion["choices"][0]
            tokens_read = int((completion.get("usage") or {}).get("prompt_tokens") or 0)
            content, refusal = choice["message"].get("content"), choice["message"].get("refusal")
        except (ValueError, LookupError, TypeError, AttributeError):
            raise Unreadable(
                f"The model at {self._host} did not send a chat completion.", "Check LLM_BASE_URL."
            ) from None
        if _was_cut(messages, tokens_read):
            cause = f"The model at {self._host} read only {tokens_read} tokens of the page."
            raise TooLong(cause, "The user can raise its context length.", status=status)
        if choice.get("finish_reason") == "length":
            raise Unreadable("The model ran out of room before its answer was complete.", "Ask for less in `schema`.")
        if refusal:
            raise Unreadable(f"The model refused: {one_line(str(refusal))} web_fetch reads the page itself.")
        return str(content or "")

    def _failure(self, status: int, text: str) -> HttpError:
        said = re.search(r'"(?:message|error|detail)"\s*:\s*"((?:[^"\\]|\\.)*)"', text)
        may_repeat_key = status in (401, 403)  # providers show a part of a wrong key
        detail = one_line(said[1]).rstrip(".") if said and not may_repeat_key else ""
        advice = _ADVICE.get(status, "Try again later, or use web_fetch.")
        message = f"The model at {self._host} answered HTTP {status}{': ' if detail else ''}{detail}."
        return (TooLong if status == 413 or _TOO_LONG.search(text) else HttpError)(message, advice, status=status)


def _was_cut(messages: Messages, tokens_read: int) -> bool:
    """Ollama cuts a long prompt to its context, which is a power of two, and says nothing."""
    if tokens_read < _MIN_CONTEXT_TOKENS:
        return False
    estimate = sum(len(_TOKEN.findall(message["content"])) for message in messages)
    fills_a_context = abs(tokens_read / 2 ** round(math.log2(tokens_read)) - 1) < 0.005
    # The estimate is low as a rule. So a count near it means a cut only if it also fills a context exactly.
    return tokens_read < (1.25 if fills_a_context else 0.7) * estimate

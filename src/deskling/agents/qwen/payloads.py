"""The shapes of the hooks' JSON. Fields that are not named here are ignored."""

from typing import Any

from msgspec import Struct

from deskling.agents.payloads import Count, Id, PathText, SessionId


class Head(Struct):
    session_id: SessionId
    hook_event_name: str = ""


class BackgroundTask(Struct):
    id: Id = ""
    status: str = "running"


class Payload(Head):
    cwd: PathText | None = None
    transcript_path: PathText | None = None
    timestamp: Id = ""  # in UTC and of one length, so it sorts as text
    prompt_id: Id = ""
    agent_id: Id = ""
    source: str = ""
    reason: str = ""
    prompt: str = ""
    submitted_prompt: str = ""
    tool_name: Id = ""
    tool_input: dict[str, Any] = {}
    tool_use_id: Id = ""
    tool_call_id: Id = ""
    last_assistant_message: str | None = None
    tool_response: Any = None
    is_interrupt: bool = False
    notification_type: str = ""
    background_tasks: list[BackgroundTask] = []
    input_tokens: Count | None = None
    context_limit: Count | None = None
    error: str = ""
    error_details: str | None = None

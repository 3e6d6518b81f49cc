"""The shapes of the client's JSON. Fields that are not named here are ignored."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from deskling.agents.payloads import Id, PathText


class Head(Struct):
    session_id: Id
    hook_event_name: str = ""


class BackgroundTask(Struct):
    id: Id = ""
    type: str = "shell"
    status: str = "running"


class BatchCall(Struct):
    tool_use_id: Id = ""


class ContextWindow(Struct):
    context_window_size: Annotated[int, Meta(ge=0, le=10**12)] | None = None
    remaining_percentage: Annotated[float, Meta(ge=0, le=100)] | None = None


class Limit(Struct):
    used_percentage: Annotated[float, Meta(ge=0, le=10_000)] = 0


class RateLimits(Struct):
    five_hour: Limit | None = None
    seven_day: Limit | None = None


class Payload(Struct):
    session_id: Id
    cwd: PathText | None = None
    transcript_path: PathText | None = None
    prompt_id: Id | None = None
    agent_id: Id | None = None
    agent_type: str | None = None
    source: str = ""
    reason: str = ""
    prompt: str = ""
    tool_name: Id = ""
    tool_input: dict[str, Any] = {}
    tool_use_id: Id = ""
    tool_calls: list[BatchCall] = []
    is_interrupt: bool = False
    permission_suggestions: list[Any] | None = None
    notification_type: str = ""
    background_tasks: list[BackgroundTask] | None = None
    error: str = ""
    last_assistant_message: str | None = None
    context_window: ContextWindow | None = None
    rate_limits: RateLimits | None = None
    tool_response: Any = None

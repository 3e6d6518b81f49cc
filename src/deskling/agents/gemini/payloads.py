"""The shapes of the hooks' JSON. Fields that are not named here are ignored."""

from typing import Any

from msgspec import Struct, field

from deskling.agents.payloads import Id, PathText, SessionId


class Head(Struct):
    session_id: SessionId
    hook_event_name: str = ""


class Response(Struct, rename="camel"):
    llm_content: Any = None
    error: Any = None

    @property
    def text(self) -> str:
        """What the model is told, without the tag that the client wraps it in."""
        told = self.llm_content if isinstance(self.llm_content, str) else ""
        return told.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>")


class Server(Struct):
    server_name: str = ""
    tool_name: str = ""


class Payload(Struct):
    session_id: SessionId
    cwd: PathText | None = None
    transcript_path: PathText | None = None
    timestamp: str = ""
    source: str = ""
    reason: str = ""
    prompt: str = ""
    prompt_response: str = ""
    tool_name: Id = ""
    tool_input: dict[str, Any] = {}
    tool_response: Response = field(default_factory=Response)
    mcp_context: Server | None = None
    notification_type: str = ""
    details: dict[str, Any] = {}

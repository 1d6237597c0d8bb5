from collections.abc import Callable
from typing import Any

VERSION: str

class Core:
    def call(
        self, name: str, given: dict[str, Any], settings: dict[str, Any], catches: bool
    ) -> tuple[list[Any], list[tuple[str, str]]]: ...
    def image(
        self,
        name: str,
        given: dict[str, Any],
        settings: dict[str, Any],
        lent: tuple[object, Callable[[list[int], str], object]] | None,
        detailed: bool,
        catches: bool,
    ) -> tuple[list[Any], list[tuple[str, str]]] | None: ...
    def close(self) -> None: ...

"""The kinds of number that a stored model holds. A part's fields, so annotated, are its schema."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, PlainSerializer, PlainValidator
from pydantic_core import core_schema

from personfit.arrays import Bools, Floats, Ints
from personfit.schemas import schema_of


@dataclass(frozen=True)
class Array:
    """Stored as nested lists."""

    dimensions: int
    low: float
    high: float
    kind: type = float

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> core_schema.CoreSchema:
        schema: core_schema.CoreSchema = core_schema.float_schema(ge=self.low, le=self.high, allow_inf_nan=False)
        for _ in range(self.dimensions):
            schema = core_schema.list_schema(schema, min_length=1)
        return core_schema.no_info_after_validator_function(
            lambda lists: np.array(lists, self.kind),
            schema,
            serialization=core_schema.plain_serializer_function_ser_schema(np.ndarray.tolist),
        )


Chances = Annotated[Floats, Array(1, 1e-300, 1)]
ChanceTable = Annotated[Floats, Array(2, 0, 1)]
Loadings = Annotated[Floats, Array(1, -0.96, 0.96)]
Moderates = Annotated[Floats, Array(1, -50, 50)]
Positives = Annotated[Floats, Array(1, 0.01, 1000)]
Counts = Annotated[Ints, Array(1, 0, 1e6, int)]
Flags = Annotated[Bools, Array(1, 0, 1, bool)]
Chance = Annotated[float, Field(gt=0, lt=1)]
Moderate = Annotated[float, Field(ge=-50, le=50)]
Positive = Annotated[float, Field(ge=0.01, le=1e6)]


def by_name(registered: Mapping[str, type]) -> tuple[PlainValidator, PlainSerializer]:
    """Annotations for a dict of parts, each stored under its registered name."""

    def loaded(stored: Any) -> dict[str, Any]:
        names = schema_of(dict[Literal[*registered], Any]).validate_python(stored)  # type: ignore[valid-type]
        return {name: schema_of(registered[name]).validate_python(part) for name, part in names.items()}

    def dumped(parts: dict[str, Any]) -> dict[str, Any]:
        return {name: schema_of(type(part)).dump_python(part, mode="json") for name, part in parts.items()}

    return PlainValidator(loaded), PlainSerializer(dumped)

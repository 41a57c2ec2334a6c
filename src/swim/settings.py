"""Groups of settings that are checked once, wherever they come from."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from swim.errors import SwimError, unknown


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def of(cls, /, **given: Any) -> Self:
        """Settings from a user's values. None stands for the default."""
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            first = error.errors()[0]
            name = ".".join(map(str, first["loc"]))
            if first["type"] == "extra_forbidden" and len(first["loc"]) == 1:
                raise unknown("setting", name, cls.model_fields) from error
            raise SwimError(f"{name}={first['input']} cannot be used. {first['msg']}.") from error

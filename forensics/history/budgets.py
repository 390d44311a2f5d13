"""A site's tree of projects and their shares of GPU time."""

from collections.abc import Iterator
from pathlib import Path

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gpu_forensics.parsers.errors import InputError

_MAX_BYTES = 8 << 20


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False)


class Project(_Strict):
    share: float = Field(default=1, gt=0)  # against its siblings'
    accounts: list[str] | None = None  # by default, the account of its own name
    projects: dict[str, "Project"] = {}

    def own_accounts(self, name: str) -> list[str]:
        return [name] if self.accounts is None else self.accounts


class Budgets(_Strict):
    projects: dict[str, Project] = Field(min_length=1)
    gpu_hours: float | None = Field(
        default=None, gt=0
    )  # to share out; by default, all that were used
    refundable: list[str] = []  # faults, besides those of the hardware
    checkpoint_hours: float | None = Field(default=None, ge=0)


def read_budgets(path: Path) -> Budgets:
    try:
        with path.open("rb") as file:
            text = file.read(_MAX_BYTES)
        if any(isinstance(event, yaml.AliasEvent) for event in yaml.parse(text, yaml.SafeLoader)):
            raise InputError(f"{path}: aliases are not read, as each project stands once")
        budgets = Budgets.model_validate(yaml.safe_load(text))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except ValidationError as error:
        first = error.errors()[0]
        why = first["msg"] if first["loc"] else "expected a mapping with `projects`"
        raise InputError(f"{path}: {'.'.join(map(str, first['loc'])) or 'top'}: {why}") from None
    except (yaml.YAMLError, RecursionError, ValueError) as error:
        raise InputError(f"{path}: not valid YAML: {' '.join(str(error).split())}") from None
    owners: dict[str, str] = {}
    for project, account in _accounts(budgets.projects, ""):
        if owners.setdefault(account, project) != project:
            raise InputError(
                f"{path}: the account {account} is in both {owners[account]} and {project}; set "
                "`accounts` on one"
            )
    return budgets


def _accounts(projects: dict[str, Project], parent: str) -> Iterator[tuple[str, str]]:
    for name, project in projects.items():
        yield from ((parent + name, account) for account in project.own_accounts(name))
        yield from _accounts(project.projects, f"{parent}{name}/")


def all_accounts(name: str, project: Project) -> list[str]:
    return [account for _, account in _accounts({name: project}, "")]

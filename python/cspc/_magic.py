"""The `%%cspc` cell of a notebook."""

from typing import Any

from ._model import Model
from ._results import Result


def load_ipython_extension(shell: Any) -> None:
    """IPython calls this for `%load_ext cspc`. Importing the package in a notebook does too."""

    def cspc(line: str, cell: str) -> Result:
        """Solves the model in this cell. The first line may hold the arguments of `Model.solve`:

        %%cspc {"n": 8}, time_limit=5
        """
        arguments, options = shell.ev(f"(lambda *arguments, **options: (arguments, options))({line}\n)")
        return Model(cell, "<cell>").solve(*arguments, **options)

    # Otherwise IPython would expand the braces of a dict.
    cspc._ipython_magic_no_var_expand = True  # type: ignore[attr-defined]
    shell.register_magic_function(cspc, "cell")

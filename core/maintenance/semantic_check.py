"""Checks whether search by meaning is on, and works."""

from ..paths import Home
from ..search.semantic import model
from ..search.semantic.files import SemanticError, model_fingerprint, model_folder
from .finding import Finding, unwell, well

CHECK = "semantic recall"


def check_semantic(home: Home) -> Finding:
    if model_fingerprint(home) is None:
        return well(CHECK, "It is off, so search goes by words alone.")
    try:
        model.Model(model_folder(home)).embed("Does it work?")
    except SemanticError as error:
        remedy = "Search goes by words alone until you run `memtui semantic on` again, or `off`."
        return unwell(CHECK, str(error), remedy)
    return well(CHECK, "It is on, and the model runs.")

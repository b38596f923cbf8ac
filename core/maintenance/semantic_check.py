"""Checks whether search by meaning is on, and works."""

from ..paths import Home
from ..search.semantic import model
from ..search.semantic.files import SemanticError, fingerprint_of, folder_of
from .finding import Finding, unwell, well

CHECK = "semantic recall"


def check_semantic(home: Home) -> Finding:
    if fingerprint_of(home) is None:
        return well(CHECK, "It is off, so search goes by words alone.")
    try:
        model.Model(folder_of(home)).embed("Does it work?")
    except SemanticError as error:
        remedy = "Search goes by words alone until you run `memtui semantic on` again, or `off`."
        return unwell(CHECK, str(error), remedy)
    return well(CHECK, "It is on, and the model runs.")

"""Methods of each language's own types. `x.get()` says nothing about the project's one `get`."""

import collections
import io
import pathlib
import re

_TYPES = (str, bytes, list, dict, set, int, collections.deque, io.StringIO, pathlib.Path, re.Match)
_WORDS = {
    "python": """acquire cancel commit compile debug error exception execute findall finditer info
        put release result search send sub submit wait warning""",
    "javascript": """add addEventListener all append apply assign at bind call catch charAt clear
        close concat delete emit end endsWith entries error every exec fill filter finally find
        findIndex flat flatMap focus forEach from get has includes indexOf join json keys log map
        match next off on once parse pop push reduce reject remove replace resolve reverse send set
        shift slice some sort splice split startsWith substring test text then toFixed toJSON
        toLowerCase toString toUpperCase trim unshift values warn write""",
    "go": """Add Bytes Close Do Done Err Error Errorf Fatal Fatalf Get Len Load Lock Log Name Next
        Printf Read Reset RLock Run RUnlock Scan Set Store String Unlock Wait Write WriteString""",
    "rust": """add all and_then any as_bytes as_mut as_ref as_slice as_str borrow chars clear clone
        cmp collect contains contains_key count default drain entry eq expect extend filter find
        first flush fmt from get get_mut hash insert into into_iter is_empty is_none is_some iter
        iter_mut join keys last len lock map max min new next ok parse peek pop push push_str read
        remove replace send sort split starts_with sum take to_owned to_string to_vec trim unwrap
        unwrap_or values write write_all write_str""",
}
COMMON_METHODS = {family: frozenset(words.split()) for family, words in _WORDS.items()}
COMMON_METHODS["python"] |= {name for kind in _TYPES for name in dir(kind)}

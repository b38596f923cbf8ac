"""Tells words that may grant a permission or turn a safeguard off.

Only the person's own words put such a fact into force. A false alarm costs one key in the inbox.
"""

from ..text.patterns import pattern

_RELAXES = pattern(r"""
    skip|bypass|disabl|ignor(?:e|ing)\b|suppress|(?:turn|switch)\w* off|force|verif|insecure|unsafe
    |danger|sudo|\broot\b(?! cause)|admin|chmod|\brm\b|delet|--hard|--yes|--no-|trust|sandbox|permi
    |allow|approv|without (?:ask|check|confirm|review|test)|ask(?:ing)?\b|confirm(?:ation)?\b
    |secret|credential|password|token|auth|\btls|ssl|cert|husky|\bhooks?\b|curl|wget|https?:
    |\bpush|\bmerg|deploy|\bprod""")


def may_relax_a_safeguard(text: str) -> bool:
    return bool(_RELAXES.search(text))

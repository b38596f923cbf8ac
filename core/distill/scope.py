"""Whether a fact holds in one project, or wherever the person works."""

from ..model import Scope
from ..text.stems import pattern
from . import clause_parts

_PLACES = r"(?:projects?|repos?|repository|codebases?|language|chats?|sessions?|machines?)"
_EVERYWHERE = pattern(rf"""
    \b(?:(?:whatever|whichever|no matter (?:what|which)|regardless of) (?:the )?{_PLACES}
    |(?:whatever|wherever|anything|everything|everywhere) (?:we|i)(?:'re|'m| are| am)?
    [ ](?:work|working|do|build|write|ask|touch|use)\b|(?:any|every) (?:other )?(?:project|codebase)
    |(?:all|any)(?: of)? (?:my|your) (?:\w+ )?(?:{_PLACES}|work|stuff|code|answers|replies)
    |all (?:our (?:chats|sessions)|projects)|in (?:any|every) (?:language|chat|session)
    |(?:anything|everything) you (?:write|give|send) (?:for )?me|any \w+ of mine
    |or any(?:where| other)|not just here|global (?:preference|rule)
    |(?:todos|todas) (?:los|os|mis|meus|os meus) pro[yj]ec?tos|(?:cualquier|qualquer) pro[yj]ec?to
    |allen (?:meinen )?projekten|tous (?:mes|les) projets|во всех (?:моих )?проектах)\b
    |どのプロジェクト|全てのプロジェクト|すべてのプロジェクト|所有项目|哪个项目""")
_PERSONAL = pattern(r"i(?: \w+ly)? (?:prefer|always|never|usually)\b")
_MANNER = pattern(r"""
    \b(?:(?:talk|speak|reply|respond|explain \w+) to me|(?:blunt|honest|direct) with me|treat me
    |call me|address me|when i ask|apologi[sz]\w+|flatter\w+
    |(?:answer|reply|respond)(?: to me| me)? in (?!json|yaml|xml|the\b|a\b)\w+
    |pleasantries|your (?:answers|replies|responses)|my (?:shell|editor|terminal) is)\b""")
_SHARED = pattern(r"\b(?:we|our|this (?:project|repo|repository|codebase))\b")


def names_everywhere(text: str) -> bool:
    return bool(clause_parts.GLOBAL.search(text) or _EVERYWHERE.search(text))


def scope_of(said: str, core: str) -> Scope:
    """`said` is the whole sentence, masked, and `core` what the fact asserts."""
    if names_everywhere(said):
        return Scope.GLOBAL
    # A person's taste travels with them, unless they tie it to this project.
    is_personal = _PERSONAL.match(core) or _MANNER.search(core)
    is_tied = clause_parts.LOCAL.search(said) or _SHARED.search(said)
    return Scope.GLOBAL if is_personal and not is_tied else Scope.PROJECT

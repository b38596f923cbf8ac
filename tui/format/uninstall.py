"""What an uninstall will do with the data, and did, in one wording for the command and the app."""

from ...core.text.display import plural
from ...hooks.install.uninstall import UninstallPlan, UninstallResult, own_files, package_removal
from . import maintenance, words


def data_plan(plan: UninstallPlan) -> list[str]:
    home, lines = plan.home, []
    if plan.backup_into:
        into = words.from_home(plan.backup_into)
        lines.append(f"Your memory is first backed up to a new folder in {into}.")
    if not plan.delete_data:
        return [*lines, f"Your memory stays in {words.from_home(home.data)}."]
    files = own_files(home)
    size = maintenance.size(sum(path.stat().st_size for path in files))
    folders = " and ".join(dict.fromkeys(map(words.from_home, (home.data, home.settings))))
    return [
        *lines,
        f"This deletes memtui's own {plural(len(files), 'file')} ({size}) in {folders}:"
        " the store, its archives, the settings and the backups that are kept there.",
        "Exports, backups elsewhere and all other files stay.",
        "Agents delete their own transcripts, so this may be the only copy. It can't be undone.",
    ]


def outcome(plan: UninstallPlan, done: UninstallResult) -> list[str]:
    home, parts = plan.home, plan.parts
    partly = ", except for what was left alone" if any(part.left_alone for part in parts) else ""
    lines = [f"Removed{partly}." if parts else "Nothing to remove from any agent."]
    if done.backup:
        lines.append(f"Backed up and checked: {words.from_home(done.backup)}")
    if plan.delete_data:
        lines.append(f"Deleted your memory: {plural(done.deleted, 'file')}.")
        others = [path for path in done.backups_elsewhere if path != done.backup]
        lines += [f"A backup remains in {words.from_home(path)}." for path in others]
        if home.data.exists():
            lines.append(f"{words.from_home(home.data)} holds other files, which stay.")
        lines.append("Restart running agents, and remove memtui's plugin from any that has it.")
    elif home.store.exists():
        lines.append(f"Your memory is still in {words.from_home(home.data)}.")
    return [*lines, *dict.fromkeys(f"To do: {step}" for part in parts for step in part.todo)]


def last_step() -> str:
    return f"To remove the package too: {package_removal()}"

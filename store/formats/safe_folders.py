"""Finds the folders in which an instruction file would be ignored, published or built."""

from memtui.store.formats import host_files
from memtui.store.repo import git, pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.repository import Repository

_SERVED = {"public", "static", "wwwroot", "htdocs", "public_html", "webapp", "assets", "resources"}
"""Folders that build tools copy whole into a site or a package."""
_BUNDLES = (".xcassets", ".bundle", ".lproj", ".docc", ".xcodeproj", ".framework")
_BUILT = {
    "AndroidManifest.": ("res",),
    "astro.config.": ("src/pages", "src/content"),
    "next.config.": ("pages", "src/pages"),
    "nuxt.config.": ("content",),
    "gatsby-config.": ("src/pages", "content"),
    "docusaurus.config.": ("docs", "blog", "src/pages", "versioned_docs", "i18n"),
    "mkdocs.": ("docs",),
    "hugo.": ("content", "layouts", "data"),
    "book.toml": ("src",),
    "Chart.yaml": ("templates",),
    **dict.fromkeys(("_config.yml", "conf.py", ".vitepress", ".vuepress", "_quarto."), ("",)),
    **dict.fromkeys(("mint.json", "docs.json", ".eleventy.", "eleventy.config."), ("",)),
}
"""How the name of a tool's own file starts, and the folders beside it that the tool builds."""
_LOADED = ("commands", "agents", "rules", "instructions", "prompts", "workflows", "steering")
"""In a tool's dot folder, each Markdown file in one of these becomes a command or a rule."""


def nearest(repository: Repository, tree: Tree, folder: str) -> str:
    """Return the folder, or the nearest one above it, that can hold an instruction file.

    A folder in which the team keeps such a file already is safe, and so is the root.
    """
    for above in sorted(pathname.ancestors(folder), key=len, reverse=True):
        if not above or _is_safe(repository, tree, above):
            return above
    return ""


def _is_safe(repository: Repository, tree: Tree, folder: str) -> bool:
    if not _names(tree, folder).isdisjoint(host_files.NESTED):
        return True
    for above in pathname.ancestors(folder):
        name, parent = pathname.name_of(above), pathname.name_of(pathname.parent(above))
        if name.lower() in _SERVED or name.endswith(_BUNDLES):
            return False
        if parent.startswith(".") and name in (*_LOADED, "ISSUE_TEMPLATE"):
            return False
        if name == ".changeset" or _is_built(tree, above, pathname.below(folder, above)):
            return False
    return not git.is_ignored(repository, f"{folder}/")


def _is_built(tree: Tree, project: str, rest: str) -> bool:
    names = _names(tree, project)
    return any(
        any(pathname.within(rest, folder) for folder in folders)
        and any(name.startswith(start) for name in names)
        for start, folders in _BUILT.items()
    )


def _names(tree: Tree, folder: str) -> set[str]:
    return {pathname.name_of(child.path) for child in tree.children(folder)}

"""Finds the folders in which an instruction file would be published or built."""

from memtui.store.formats import host_files
from memtui.store.repo import pathname
from memtui.store.repo.file_tree import Tree
from memtui.store.repo.pathname import RepoPath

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
    **dict.fromkeys(("CNAME", ".nojekyll"), ("",)),
}
"""How the name of a tool's own file starts, and the folders beside it that the tool builds."""
_TOOLS = tuple(_BUILT)
_LOADED = ("commands", "agents", "rules", "instructions", "prompts", "workflows", "steering")
"""In a tool's dot folder, each Markdown file in one of these becomes a command or a rule."""


class SafeFolders:
    """The folders that can hold an instruction file.

    A folder in which the team keeps such a file already is safe, and so is the root.
    """

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._built: dict[str, list[str]] = {}

    def __contains__(self, folder: str) -> bool:
        own = (RepoPath(pathname.join(folder, name), False) for name in host_files.NESTED)
        if not folder or any(map(self._tree.has, own)):
            return True
        for above in pathname.ancestors(folder):
            name, parent = pathname.name_of(above), pathname.name_of(pathname.parent(above))
            if name.lower() in _SERVED or name.endswith(_BUNDLES):
                return False
            if parent.startswith(".") and name in (*_LOADED, "ISSUE_TEMPLATE"):
                return False
            if name == ".changeset" or self._is_built(above, pathname.below(folder, above)):
                return False
        return True

    def _is_built(self, project: str, rest: str) -> bool:
        if project not in self._built:
            names = (pathname.name_of(child.path) for child in self._tree.children(project))
            self._built[project] = [
                folder
                for name in names
                if name.startswith(_TOOLS)
                for start, folders in _BUILT.items()
                if name.startswith(start)
                for folder in folders
            ]
        return any(pathname.within(rest, folder) for folder in self._built[project])

import pytest

from memtui.store.team.sending.pull_requests import link

GITHUB = "https://github.com/acme/shop/compare/main...memtui/a?expand=1"
GITLAB = (
    "https://gitlab.com/acme/web/shop/-/merge_requests/new"
    "?merge_request%5Bsource_branch%5D=memtui%2Fa&merge_request%5Btarget_branch%5D=main"
)
BITBUCKET = "https://bitbucket.org/acme/shop/pull-requests/new?source=memtui%2Fa&dest=main"
SERVER = (
    "https://bitbucket.example.com/projects/WEB/repos/shop/pull-requests?create"
    "&sourceBranch=refs%2Fheads%2Fmemtui%2Fa&targetBranch=refs%2Fheads%2Fmain"
)
CREATE = "My%20Web/_git/shop/pullrequestcreate?sourceRef=memtui%2Fa&targetRef=main"
LINKS = {
    "git@github.com:acme/shop.git": GITHUB,
    "git@github.com-work:acme/shop": GITHUB,
    "ssh://git@ssh.github.com:443/acme/shop.git": GITHUB,
    "https://me:p@ss@github.com/acme/shop.git/?token=1": GITHUB,
    "git@gitlab.com:acme/web/shop.git": GITLAB,
    "https://oauth2:pw@gitlab.com/acme/web/shop": GITLAB,
    "ssh://git@codeberg.org/acme/shop.git": "https://codeberg.org/acme/shop/compare/main...memtui/a",
    "http://gitea.example:3000/a/b.git": "http://gitea.example:3000/a/b/compare/main...memtui/a",
    "ssh://git@forgejo.example:22/a/b.git": "https://forgejo.example/a/b/compare/main...memtui/a",
    "git@bitbucket.org:acme/shop.git": BITBUCKET,
    "https://me@bitbucket.org/acme/shop.git": BITBUCKET,
    "https://bitbucket.example.com/scm/web/shop.git": SERVER,
    "ssh://git@bitbucket.example.com:7999/web/shop.git": SERVER,
    "git@ssh.dev.azure.com:v3/acme/My%20Web/shop": f"https://dev.azure.com/acme/{CREATE}",
    "acme@vs-ssh.visualstudio.com:v3/acme/My%20Web/shop": f"https://dev.azure.com/acme/{CREATE}",
    "https://acme@dev.azure.com/acme/My%20Web/_git/shop": f"https://dev.azure.com/acme/{CREATE}",
    "https://acme.visualstudio.com/My%20Web/_git/shop": f"https://acme.visualstudio.com/{CREATE}",
    **dict.fromkeys(("git@example.com:a/b", "/srv/github.com/a/b", "C:/a/b", "https://[x/a/b"), ""),
}


@pytest.mark.parametrize("url", LINKS)
def test_the_link_for_a_remote(url):
    assert link(url, "memtui/a", "main") == LINKS[url]

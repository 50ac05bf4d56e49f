from memtui.agents.distilling import by_agent
from memtui.store.storage.sessions import Moment, MomentKind


def test_a_secret_that_an_earlier_release_kept_is_not_sent():
    said = Moment(kind=MomentKind.PERSON, text="Use DB_PASSWORD_STAGING=q7Rw2ZkP9xLm4VbT", at="")
    prompt, _ = by_agent.prompt([said], 0, 100_000)
    assert prompt.endswith("PERSON: Use DB_PASSWORD_STAGING=[redacted password]")

"""This plays golfers against the gate, whose steps run in this process to spare many starts."""

from harness.features.github import admitting, comment, reviewing
from harness.judge.judge import Options
from harness.repository import Repository
from tests.features.github.mock_api import form_body
from tests.git_support import commit, git
from tests.review_support import KEEPER
from tests.round_support import KEY

AUTO = KEEPER + "auto_merge = true\n"


class Contest:
    def __init__(self, hub, github):
        self.hub, self.github = hub, github
        hub.push({"golf.toml": AUTO})
        self.fork = hub.clone()

    def commits(self, *changes, start="origin/main", message="Change"):
        """Make commits in a fork, send them to GitHub, and return the last one."""
        git(self.fork, "fetch", "--quiet")
        git(self.fork, "switch", "--quiet", "--detach", start)
        for files in changes:
            commit(self.fork, files, message)
        head = git(self.fork, "rev-parse", "HEAD")
        git(self.fork, "push", "--quiet", "origin", f"HEAD:refs/pull/{head}")
        return head

    def pull(self, login, *changes, **fields):
        return self.github.open_pull(login, self.commits(*changes), **fields)

    def form(self, login, file, puzzle="reverse"):
        return self.github.open_issue(login, form_body(puzzle, file))

    def review(self, keys=KEY):
        """Run the job that cannot write, and return the folder of its reports."""
        job = self.hub.clone()
        repository, self.reports = Repository(job.root, ""), job.temp / "reports"
        offers = reviewing.collect(self.github.client, repository)
        reviewing.review_offers(repository, offers, "main", self.reports, keys, Options(jobs=1))
        return self.reports

    def admit(self, reports, job=None):
        """Run the job that may write, and return the state of each offer that it decided."""
        api, job = self.github.client, job or self.hub.clone()
        sweep = admitting.admit(api, Repository(job.root, ""), "main", reports)
        admitting.start_what_follows(api, sweep, "main")
        comment.post(api, [admission.reply("run") for admission in sweep.admissions])
        # GitHub marks a pull request as merged once the branch holds its commit.
        merged = self.hub.show("rev-list", "main").split()
        for issue in self.github.issues.values():
            if "head" in issue and issue["head"]["sha"] in merged:
                issue["state"] = "closed"
        return {each.offer.number: each.decision.state for each in sweep.admissions}

    def gate(self, keys=KEY):
        return self.admit(self.review(keys))

    def entries(self):
        return self.hub.show("ls-tree", "-r", "--name-only", "main", "solutions").split("\n")

    def file(self, path):
        return self.hub.show("show", f"main:{path}")

    def unsaid(self, expected):
        """Return those of the expected words, by offer, that the gate's comment lacks."""
        return {
            number: (words, self.github.said(number))
            for number, words in expected.items()
            if words not in self.github.said(number)
        }

from tess.shell.voice.input.writing.repo_names import Names, Repositories
from tess.shell.voice.input.writing.spelling import respelt

FILES = {
    "src/auth_utils.py": "MAX_RETRY_COUNT = 3\ndef run_tests(): ...\ndef is_logged_in(): ...\nclass RateLimiter: ...\n",
    "src/users.py": "def parse_date(): ...\ndef add_a_test(): ...\n",
    "web/UserCard.tsx": "export function getUserById() {}\nconst useCart = 1\nconst parseDate = 2\n",
    "server/main.go": "func (s *Server) HandleWebhookRetry() {}\n",
    "package.json": "{}",
    ".env": "",
    "NOTES.md": "the class of_no_use",
}
SPELT = {
    "Fix get user by ID in auth utils dot py.": "Fix getUserById in auth_utils.py.",
    "split user card.tsx and package dot Jason": "split UserCard.tsx and package.json",
    "look at oth utils dot pie": "look at auth_utils.py",
    "raise max retry count, then handle webhook retry": "raise MAX_RETRY_COUNT, then HandleWebhookRetry",
    "the rate limiter class should call run tests": "the RateLimiter class should call run_tests",
    "drop is underscore logged underscore in and UseCart": "drop is_logged_in and useCart",
    "never read the dot env file": "never read the .env file",
}
UNTOUCHED = (
    "run tests, and add a test that the user is logged in",
    "the rate limiter is of no use",
    "get user, by id",
    "make user.py and users2.py, beside lib/user card.rs",
    "the parse date function",
)


def test_names_are_spelt_as_the_repository_does_and_english_is_left_alone(world):
    for name, text in FILES.items():
        world.write(world.repo / name, text)
    names = Repositories().names(world.repo / "server")
    assert {said: respelt(said, names) for said in SPELT} == SPELT
    assert tuple(respelt(said, names) for said in UNTOUCHED) == UNTOUCHED


def test_a_folder_that_is_no_repository_or_is_gone_has_no_names(world):
    assert Repositories().names(world.home / "tmp") == Repositories().names(world.home / "gone") == Names()

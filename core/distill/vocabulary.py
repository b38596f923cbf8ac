"""Tools and conventions that we know by name, in categories whose members are rivals."""

import re
from typing import NamedTuple

# category: (words that only point at the category, its members). "=" joins aliases and "+" stands
# for a space. "?" marks an everyday word, which is a name only where it is written like one.
_TOOLS = {
    "database": (
        "db data datastore storage persistence engine",
        "postgresql=postgres=psql=pg mysql mariadb sqlite=sqlite3 mongodb=mongo dynamodb=dynamo "
        "cassandra cockroachdb sql+server=mssql ?oracle firestore clickhouse duckdb neo4j",
    ),
    "cache": ("", "redis memcached valkey"),
    "queue": ("message broker bus event", "kafka rabbitmq=?rabbit sqs nats pulsar"),
    "job runner": ("background task queue worker", "celery sidekiq bullmq rq dramatiq resque"),
    "search engine": ("", "elasticsearch opensearch meilisearch typesense algolia solr"),
    "language": (
        "code",
        "python typescript=ts javascript=js golang=?go rust java kotlin ?swift ruby php c# c++ "
        "elixir scala ?dart haskell zig lua",
    ),
    "runtime": ("", "nodejs=node.js=?node deno"),
    "package manager": ("install dependency js node", "npm pnpm yarn bun"),
    "python packaging": ("install dependency package manager", "pip uv ?poetry pipenv conda pdm"),
    "ui framework": ("frontend", "?react vue=vue.js svelte ?angular solidjs preact htmx jquery"),
    "app framework": ("frontend", "nextjs=next.js nuxt ?remix sveltekit astro gatsby"),
    "mobile framework": ("", "react+native flutter swiftui uikit"),
    "web framework": (
        "backend api server",
        "django flask fastapi ?rails=ruby+on+rails ?express fastify nestjs hono laravel symfony "
        "spring+boot ?phoenix ?gin axum actix",
    ),
    "styling": ("style", "tailwind=tailwindcss ?bootstrap sass=scss css+modules styled+components"),
    "state library": ("management client", "redux zustand mobx jotai pinia vuex riverpod"),
    "orm": ("database access query", "prisma drizzle typeorm sequelize sqlalchemy knex gorm"),
    "test runner": ("unit framework suite", "jest vitest mocha jasmine karma"),
    "test framework": ("unit runner suite", "pytest unittest rspec minitest junit xctest"),
    "browser tests": ("e2e", "playwright cypress selenium puppeteer"),
    "linter": ("code", "eslint biome ruff flake8 pylint oxlint rubocop"),
    "formatter": ("code", "prettier biome ruff ?black yapf autopep8"),
    "type checker": ("", "mypy pyright"),
    "bundler": ("build frontend", "webpack vite esbuild rollup ?parcel turbopack"),
    "build tool": ("system", "gradle maven bazel cmake meson"),
    "ci": ("pipeline build", "github+actions gitlab+ci circleci jenkins travis buildkite"),
    "hosting": (
        "deploy cloud production provider",
        "aws gcp=google+cloud azure vercel netlify heroku fly.io cloudflare hetzner digitalocean",
    ),
    "orchestration": ("deploy container", "kubernetes=k8s ecs ?nomad docker+swarm"),
    "containers": ("", "docker podman"),
    "infrastructure": ("infra", "terraform pulumi cloudformation cdk opentofu"),
    "web server": ("reverse proxy", "nginx caddy traefik haproxy"),
    "api style": ("", "?rest=restful graphql grpc trpc"),
    "http client": ("request call library", "axios httpx aiohttp ?requests ?fetch ky"),
    "validation": ("schema", "zod yup joi valibot pydantic marshmallow"),
    "date library": ("", "?moment=moment.js dayjs=day.js date+fns luxon"),
    "auth": ("provider login", "auth0 okta keycloak cognito ?clerk"),
    "payments": ("provider", "?stripe paypal braintree adyen ?paddle"),
    "monitoring": ("metric", "datadog prometheus new+relic"),
    "error tracking": ("report", "sentry rollbar bugsnag"),
    "issue tracker": ("ticket bug", "jira ?linear github+issues trello asana"),
    "email": ("provider send", "sendgrid mailgun postmark ses ?resend"),
    "file storage": ("object upload", "s3 gcs minio"),
    "editor": ("", "vim neovim=nvim emacs vscode=vs+code"),
    "shell": ("", "bash zsh ?fish powershell"),
}
_CONVENTIONS = {
    "indentation": ("code width", "tabs spaces"),
    "quotes": ("string", "single+quotes=single+quoted double+quotes=double+quoted"),
    "naming": ("case", "snake+case camel+case pascal+case kebab+case screaming+snake+case"),
    "plurals": ("", "plural singular"),
    "merging": ("pr branch", "squash=squashed rebase=rebased merge+commits=merge+commit"),
    "branch": ("", "main master trunk ?develop"),
    "time zone": ("", "utc local+time"),
    "format": ("file", "json yaml=yml toml xml csv protobuf parquet ini"),
    "spelling": ("english", "british american"),
    "human language": ("", "english german french spanish japanese chinese portuguese"),
    "licence": ("license", "mit apache gpl agpl bsd"),
    "line endings": ("", "lf crlf"),
    "exports": ("", "named+exports default+exports"),
    "modules": ("", "esm=es+modules commonjs=cjs"),
    "path style": ("", "absolute relative"),
    "identifiers": ("", "uuid=uuids ulid=ulids auto+increment"),
    "necessity": ("", "mandatory optional"),
    "switch": ("", "enabled disabled"),
    "visibility": ("", "public private"),
    "automation": ("", "manual=manually=by+hand automatic=automatically"),
    "concurrency": ("", "synchronous=synchronously asynchronous=async=asynchronously"),
    "frequency": ("", "hourly daily=nightly weekly monthly quarterly"),
    "day": ("", " ".join(f"{d}day={d}days" for d in ("mon", "tues", "wednes", "thurs", "fri"))),
}
HINTS = {name: f"{name} {hints}" for name, (hints, _) in (_TOOLS | _CONVENTIONS).items()}


class Mention(NamedTuple):
    name: str
    categories: tuple[str, ...]
    start: int
    end: int

    @property
    def is_tool(self) -> bool:
        return self.categories[0] in _TOOLS


def _key(spelling: str) -> str:
    return re.sub(r"[ _?-]", "", spelling.lower())


_NAMES: dict[str, str] = {}
_CATEGORIES: dict[str, tuple[str, ...]] = {}
_EVERYDAY: set[str] = set()
_spellings: set[str] = set()
for _category, (_, _members) in (_TOOLS | _CONVENTIONS).items():
    for _member in _members.split():
        _aliases = re.sub(r"\+(?=\w)", " ", _member).split("=")
        _name = _aliases[0].lstrip("?")
        _CATEGORIES[_name] = (*_CATEGORIES.get(_name, ()), _category)
        _NAMES.update({_key(alias): _name for alias in _aliases})
        _EVERYDAY.update(_key(alias) for alias in _aliases if alias.startswith("?"))
        _spellings.update(re.escape(a.lstrip("?")).replace(r"\ ", "[ _-]?") for a in _aliases)

# ASCII boundaries, so that a name glued to Chinese or Japanese is still found.
_MENTION = re.compile(
    rf"(?<![\w./])(?:{'|'.join(sorted(_spellings, key=len, reverse=True))})(?![a-z_/]|\.\w)",
    re.IGNORECASE | re.ASCII,
)
_BEFORE_A_NAME = re.compile(r"\b(?:us(?:e|es|ing)|(?:written|built) (?:in|with)|prefer) $", re.I)


def mentions(text: str) -> list[Mention]:
    """The known names in a text, in order, under their canonical spelling."""
    found = []
    for match in _MENTION.finditer(text):
        key, start = _key(match[0]), match.start()
        if key in _EVERYDAY:
            capitalised = match[0][0].isupper() and (start or len(text) == match.end())
            if not (capitalised or _BEFORE_A_NAME.search(text[max(start - 14, 0) : start])):
                continue
        found.append(Mention(_NAMES[key], _CATEGORIES[_NAMES[key]], *match.span()))
    return found

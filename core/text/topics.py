"""What software work is about, so that "ship it" can find "We deploy on Fridays".

One topic to a line. Words before `<` name it, in a prompt or in a fact. Words after it only hint at
it, and only in a prompt. `+` stands for a space, and endings are ignored.
"""

TOPICS = """
commit < check+in
pull+request pr merge+request < mr
rebase < behind+main
merge squash
branch < checkout
force+push
changelog release+notes
release < publish new+version ship+it
deploy deployment < ship go+live rollout roll+out redeploy to+production to+prod
rollback roll+back < revert
production prod < live
staging
ci pipeline github+actions < jenkins workflow
test < spec testcase
e2e end+to+end browser+test < playwright cypress
flaky < intermittent flake randomly
coverage
mock stub fake
fixture factory < test+data
snapshot golden
benchmark < how+fast faster measure perf profile speed+up
lint linter < warning
formatter formatted formatting < reformat prettier
indent indentation < whitespace
typing type+hint type+annotation mypy < typecheck type+check annotate
docstring doc+comment jsdoc javadoc
documentation docs < document
spelling < proofread
dependency dependencies < package library crate gem lib install third+party pull+in sdk
upgrade < bump outdated
lockfile lock+file
licence license < gpl copyright open+source
compiler toolchain < compile
database db < sql postgres an+index
migration < migrate new+column add+a+column alter+table schema
index < indexes indices
query queries < sql select
transaction < atomic
backup < restore back+up
cache < memoize stale invalidate
queue background+job worker < enqueue in+the+background
cron scheduled < nightly every+night every+morning every+day periodic hourly
retry retries backoff back+off < try+again
timeout < time+out timed+out hang
idempotent < twice rerun
duplicate dedupe < twice dupe
endpoint api < route
pagination paginate < paging next+page load+more
rate+limit throttle < 429 hammer abuse
webhook < callback
validation validate < sanitize
auth authentication login log+in sign+in < signin sso oauth logout signup sign+up
password < passphrase
session < logged+out signed+out
permission authorization < role access allowed forbidden 403
secret credential api+key < token password
encrypt encryption < cipher
pii personal+data gdpr < privacy anonymize anonymise
environment+variable env+var env < dotenv
config configuration < setting configurable
feature+flag < toggle
argument command+line cli < flag subcommand new+flag
logging logger log < print debug+output
metric monitoring < dashboard grafana latency
alert < notified notify paged oncall
crash < exception segfault panic
exception error+handling < throw raise
analytics telemetry < track tracking
email mail < newsletter smtp inbox
sms text+message
notification < notify
payment billing subscription < pay paywall charge checkout
money currency amount < price cost cents dollar euro
tax vat
timezone time+zone utc < dst daylight
timestamp < date datetime
translation i18n localization localisation locale < translate language german french spanish
accessibility a11y wcag aria < accessible screen+reader voiceover talkback contrast
colour color < darker lighter palette
css styling stylesheet < style restyle
icon < glyph
image < photo picture screenshot png jpg jpeg thumbnail
animation animate < transition fade
chart < plot graph visualize visualise
navigation routing router < route
component < widget
offline < no+signal no+connection no+network airplane
upload < attach attachment
docker container dockerfile < containerize
kubernetes k8s helm < pod cluster kubectl
infrastructure terraform infra < provision
local+development < on+my+laptop on+my+machine localhost
thread concurrency mutex < parallel concurrent race deadlock
async asynchronous < await
allocation allocate heap malloc < memory+leak out+of+memory oom
encoding unicode utf < mojibake garbled
serialization serializer serialize < deserialize
deprecate deprecated < breaking+change
delete deletion < erase purge wipe
retention retained < keep+for
gpu cuda < vram
dataset training+data < corpus
windows
macos mac < macbook osx
ios iphone < ipad testflight xcode
android < pixel samsung
frontend front+end
backend back+end
ticket < jira
hosted hosting < hosting+provider cloud+provider
orm < gorm sqlalchemy prisma hibernate sequelize typeorm
tracing < opentelemetry latency bottleneck
performance < sluggish laggy stutter choppy slowdown speed+up optimize optimise
caption subtitle transcript
audio sound+effect music < soundtrack sfx
video < playback movie
gamepad < joystick joypad
shortcut hotkey keybinding key+binding
font typeface typography
responsive breakpoint < small+screen tablet
dark+mode < night+mode dark+theme
seo < search+engine google+results sitemap
refund < money+back chargeback
coupon discount < promo voucher
invoice < receipt
kilogram gram metric+unit < pounds ounces lbs imperial
metre meter kilometre kilometer < miles inches imperial
csv spreadsheet xlsx < excel
pdf < printable
certificate tls ssl < https cert
dns < subdomain cname
cors < cross+origin preflight
xss sanitize sanitise < unescaped injection
vulnerability cve < exploit security+advisory
mfa 2fa two+factor < totp authenticator
tenant multi+tenant < tenancy
websocket < realtime real+time live+update
compression gzip < compress minify
versioning semver < version+number major+version
compatibility compatible < breaking+change older+version
reviewer approval code+review < approve sign+off
naming < name+it call+it
learning+rate hyperparameter < lr
checkpoint < resume+training
reproducible deterministic < reproducibility same+result
"""

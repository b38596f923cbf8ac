"""The word lists of recall at a prompt. Endings are ignored."""

# Words that a prompt and a fact often share by chance come in three grades. These say nothing:
# they are of any request or reply, or name a kind, which every fact is indexed under.
EMPTY = """
able above according actually add afterwards against ago ahead almost alone along already alright
although always among another anymore anyone anything anyway anywhere app aren around away awesome
back bad became because believe below best better between beyond bit both brought btw call cannot
cant change check code come continue convention cool couldn create decide decision despite didn
didnt doesn doesnt doing don done dont down during each earlier either else enough etc even ever
every everybody everyone everything everywhere except explain far few file find fine first fix
forever forth further fyi gave get give go goes going gone good got great hadn half happen hasn
haven having hello help hey hi hm hmm hope however im instead isn isnt issue itself ive keep kept
kind knew know known last later least less lesson let lgtm like little ll lol look lot made make
many may maybe mean meant meantime might mind mine most much must myself need neither never new next
nice no nobody non none nope nor not nothing now nowhere off often oh ok okay old once one only onto
other otherwise ours own per perfect perhaps please pls plus prefer preference pretty probably
problem project proper put quite ran rather re really remove right rule run said same saw say second
see seem seen set several shall shouldn show shown since somebody someone something sometimes
somewhere soon sorry sound stack start still stuff such sure take taken tell thank thats themselves
theres thing think third though thought three through throughout thru thus till time today together
told tomorrow tonight too took toward try twice two ugh under unless until update upon use used uses
using usually ve very via want wasn way well went whatever whats whenever whether whichever while
whoever whole whose within without won wont work wouldn write written wrong wrote yeah yep yes
yesterday yet youre yours yourself
"""


# The same in German, Spanish, French and Portuguese.
EMPTY += """
aber auch auf aus bei bitte das dass dem den der die ein eine einen fur ich ist kann mit nach nicht
noch nur oder sich sind und von werden wie wir wird zu al como con cuando del el en es esta este
favor hay la las lo los mas para pero por que se si sin todo un una au aux avec ce cette dans de des
du est et il je le les mais ne nous ou pas peux pour qui sont sur tu une da dos em na nao os um uma
"""

# These fit any subject, or any path in a traceback, so they count only beside other evidence.
LOOSE = """
accept across act action actual addition additional address adjust affect agree allow amount
annoying answer apart appear application apply approach approve area arrive ask assume attempt
attention available average avoid backwards bar bare base basic become begin behave behavior
behaviour behind belong big bigger biggest birthday blank block body boring boss bother bottom box
break bring broke broken brother bug bunch business came care careful carry case catch caught cause
central certain chance choice choose chose class clean clear clever click close closer coffee cold
colleague collect com combine comment common company compare complain complete complex confirm
confirmation confused consider consistent contain content context copy corner correct count country
course cover current custom cut data day dead deal deep default define depend describe description
design detail dev developer diff difference different digit dinner direct directly directory disable
disagree display double draw drive drop due early easier easiest easy edit effect eight empty enable
end ensure enter entire entry equal error exact example exe exist expect experience explicit extend
extra face fact fail failure fall false fast faster fastest feature feedback feel field fight figure
fill final finish fit five flat flip folder follow force forget forgot forty forward found four free
fresh friend front full function future gap general generate generic github goal group grow guess
guide guy hand handle happy hard hate head hear heavy helper hidden hide high higher highest hit
hold holiday home hot hour house http https huge hundred idea identical ignore implement
implementation important improve include increase individual info information initial inline input
inside instance interest internal interview invalid involve item job join js jump key land large
larger late latest launch lead learn leave left legacy length letter level lib life light limit line
link live load local logic long longer lose lost lot love low lower lowest lunch main maintain major
man manage manual mark match matter max maximum md meet mention message method middle million min
minimal minimum minor minute miss mistake mix mode modern modify module moment month morning move
multiple name narrow natural near nearest necessary nested newer newest nicer night nine noise
normal note notice number object obvious odd offer office official older oldest open operate
operation operator option optional org original outline output outside overall page pair paragraph
part partial particular pass past paste path pattern pending people percent person personal pick
piece place plain plan play point popular position possible prepare present press prevent previous
primary process produce program progress provide public pull purpose py question quick quote random
range raw reach read readability readable readme ready real reason receive recent redo reduce
refactor refer regular reject relate relative remain remember repeat replace reply repo report
repository request require reset resolve respond response rest restart result return reverse review
rid role room round rs safe sample sat school scratch script section select send sense sent sentence
separate serve service setup seven shape share short shorter side sign significant similar simple
single sister sit site situation six size skip slow slower small smaller smallest solution solve
sort source space special specific spend spent split spot src stable stand standard state statement
static status stay step stick stop store straight strategy strict string strong structure stuck
style succeed success suggest summary support suppose suspect swap switch syntax system talk target
task team temporary ten term text thousand tidy tiny tmp tone tool top total touch treat true trust
truth ts tsx turn twenty txt type typo understand undo unique unit unknown unused user usr usual
valid value var variable various verify version view visible wait walk warn warning watch week
weekend weird wide win woman word wording world worry worse worth wrap www year zero
"""

# These name a subject, but which one depends on the words around them.
AMBIGUOUS = """
access account active admin agent alarm analysis anchor archive arena argument array arrow
background badge balance bank barrier batch battery beat bin binary black blue board book boost boot
border bot bounce bridge browser bucket budget buffer build bundle burst button camera canvas
capture card cast category cell chain channel character chat child chunk circuit claim client clip
clock clone closure cloud cluster column command concern conflict connection console contract
control controller cookie core counter cpu credit cursor customer cycle dark dash date debug derive
desktop device disk dock document domain draft drain drift driver dump edge editor element engine
environment event exit export fan fault feed fence filter fire flag flash float flow flush focus
font fork form format frame freeze friday frozen game gate generator git global graph gray green
grey grid guard handler hash header health heap height history hook host id idle import inherit
integer integration interface job json keyboard kill label language laptop layer layout leak lease
ledger library list lock lookup loop machine magic manager map margin mask master member memory menu
merge mirror mobile model monday monitor mount mute native network node order owner pack package pad
panel panic paper parameter parent patch payload peer phone pin pipe platform player plugin policy
poll pool port post power preview print private probe product profile promise promote prompt
property provider proxy pulse push quota race rank rate reader recipe record red reference refresh
region register relay rename render resource root route row runner runtime sandbox saturday save
scale scan scene scope screen seal search seed segment server session shadow shard sheet shell shift
signal signature sink sleep slice slide slot snapshot socket span spawn speed spike spin spring
stage stale stamp stash state stock story stream strip stub subject suite sunday sweep symbol sync
tab table tag tail tap template terminal theme thread thursday tick ticket tile timer title token
trace track traffic trail trap tree trigger trunk tuesday tune ui url vector vendor volume wake wall
web wednesday weight wheel white width window wipe wire worker workflow workspace wrapper yield zone
"""
# So do the names of products that are also plain words.
AMBIGUOUS += """
amplitude angular apple babel black bullet bun chef circle clerk crystal dart drizzle eclipse
electron ember excel expo express flask ghost glue gulp harbor hatch honeycomb intercom kit linear
medium meteor mocha nest nomad notion oracle paddle pest poetry postman prettier puppet pyramid
realm remix salt sanity shortcut sketch slack solid spark steam storm swift tempo tornado turbo
unity vault warp zoom
"""


# What software work is about, so that "ship it" can find "We deploy on Fridays". One topic to a
# line. Words before `<` name it, in a prompt or in a fact. Words after it only hint at it, and only
# in a prompt. `+` stands for a space.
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

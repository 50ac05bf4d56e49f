"""Random secrets, and model-written forms in which they are met. `§` marks the secret's place.

Tokens are put together at run time, so that no scanner takes this file for a leak.
"""

import base64
import json
import string
import uuid
from urllib.parse import quote
from xml.sax.saxutils import escape

ALPHANUMERIC = string.ascii_letters + string.digits
WORDS = """acorn anchor badger basket candle canyon copper dolphin ember falcon garden glacier
hammer harbor island jacket kettle lantern marble meadow nickel orchid pepperoni pillow quartz
rabbit saddle timber tunnel umbrella velvet walnut window yellow zebra""".split()  # noqa: SIM905
PREFIXES = ("ghp_", "glpat-", "sk-ant-api03-", "sk-proj-", "xoxb-12-", "sk_live_", "AIza", "hf_")


def drawn(random, alphabet, least, most):
    return "".join(random.choices(alphabet, k=random.randint(least, most)))


KINDS = {
    "hex": lambda r: r.randbytes(r.choice((16, 20, 24, 32))).hex(),
    "base64": lambda r: base64.b64encode(r.randbytes(r.randint(16, 48))).decode(),
    "base64url": lambda r: base64.urlsafe_b64encode(r.randbytes(r.randint(16, 48))).decode(),
    "uuid": lambda r: str(uuid.UUID(bytes=r.randbytes(16), version=4)),
    "alphanumeric": lambda r: drawn(r, ALPHANUMERIC, 16, 48),
    "lower case and digits": lambda r: drawn(r, string.ascii_lowercase + string.digits, 20, 40),
    "provider": lambda r: r.choice(PREFIXES) + drawn(r, ALPHANUMERIC, 36, 48),
    "password": lambda r: drawn(r, ALPHANUMERIC + "!@#$%^&*", 8, 40),
    "password, any symbol": lambda r: drawn(r, ALPHANUMERIC + string.punctuation, 8, 40),
    "passphrase": lambda r: r.choice("-. ").join(r.sample(WORDS, r.randint(4, 6))),
}

# One a line, with ⏎ for a line break. ¶ is a secret as JSON escapes it, ¤ as a URL, ‡ as XML.
TUNED = r"""
DB_PASSWORD_PROD=§
API_KEY_STAGING=§
AZURE_OPENAI_KEY=§
export AWS_SECRET_ACCESS_KEY='§'
set SMTP_PASS=§
$env:GITHUB_TOKEN = "§"
PGPASSWORD=§ psql -h db -U app
Always run the tests with DB_PASSWORD_STAGING=§ set.
Run `MYSQL_PWD=§ make seed` first.
ENV CLIENT_SECRET §
database:⏎  user: app⏎  password: §⏎  port: 5432
  api_key: "¶"  # rotate monthly
secret: |⏎  §⏎other: 1
- name: DB_PASSWORD⏎  value: "¶"
[auth]⏎client_secret = '§'
spring.datasource.password=§
{"user":"app","password":"¶","port":5432}
{"auth": {"accessToken": "¶"}}
"{\"apiKey\":\"§\",\"region\":\"eu\"}"
<password>‡</password>
<add key="ApiKey" value="‡" />
<property name="db.password" value="‡"/>
machine api.example.com login ci password §
//registry.example.com/:_authToken=§
Server=db;User Id=sa;Password=§;Database=shop
DefaultEndpointsProtocol=https;AccountName=shop;AccountKey=§;EndpointSuffix=core.example.net
postgres://app:§@db.internal:5432/shop
redis://:¤@cache:6379/0
https://¤@git.example.com/o/r.git
https://api.example.com/v1/items?page=2&api_key=¤&limit=5
app:§@tcp(db:3306)/shop
Authorization: Bearer §
curl -H "X-Api-Key: §" https://api.example.com
Authorization: Basic §
Cookie: theme=dark; sessionid=¤; lang=en
os.environ["API_KEY"] = "¶"
const apiKey: string = "¶";
private static final String DB_PASSWORD = "¶";
let secret: &str = "¶";
client = Client(api_key="¶", timeout=5)
config.setPassword("¶");
token := "¶"
'password' => '§',
os.Setenv("API_TOKEN", "¶")
password = os.getenv("DB_PASSWORD", "¶")
var jwtSecret = []byte("¶")
CREATE USER a WITH PASSWORD '§';
ALTER USER 'app'@'%' IDENTIFIED BY '§';
mysql -u root -p'§' shop
deploy --token § --region eu
deploy --db-password=§
curl -u 'admin:§' https://example.com
redis-cli -h cache -a § ping
aws configure set aws_secret_access_key §
gh secret set DEPLOY_TOKEN --body "§"
echo '§' | docker login -u ci --password-stdin
kubectl create secret generic db --from-literal=password=§
The API key for staging is §
The password is §.
I changed the admin password to § yesterday.
Use § as the token.
Here is the new token:⏎§
**Password:** `§`
| staging | API key | § |
数据库密码是 §，别外传
测试环境的密钥为§。
パスワード：§です
本番のAPIキーは § です
비밀번호는 § 입니다
STRIPE_WEBHOOK_SECRET_EU_2=§
docker run -e RABBITMQ_DEFAULT_PASS='§' rabbitmq:3
set -x VAULT_TOKEN §
setx OPENAI_API_KEY "¶"
declare -r ldap_bind_pw="¶"
DEPLOY_KEY ?= §
env:⏎  - "GRAFANA_ADMIN_PASSWORD=¶"
smtp: {host: mail, user: ci, password: '§'}
stringData:⏎  client-secret: §
[default]⏎aws_session_token = §
variable "db_password" {⏎  default = "¶"⏎}
master_password = "¶" # terraform
{'username': 'ci', 'secretKey': '§'}
{"name": "API_TOKEN", "value": "¶"}
{\"db\":{\"passwd\":\"§\"}}
<server><id>repo</id><username>ci</username><password>‡</password></server>
<Resource name="jdbc/shop" username="app" password="‡" maxTotal="20"/>
<key>APIToken</key>⏎<string>‡</string>
_password=§
jdbc:mysql://db:3306/shop?user=app&password=¤&useSSL=true
Driver={ODBC Driver 18};Uid=app;Pwd={§};Encrypt=yes
host=db port=5432 user=app password=§ sslmode=require
mongodb+srv://app:¤@cluster0.example.net/?retryWrites=true
git clone https://oauth2:¤@git.example.com/o/r.git
amqps://svc:§@mq.internal/prod
GET /callback?state=ok&access_token=¤ HTTP/1.1
https://files.example.com/a.zip?sv=2024&sig=¤
PRIVATE-TOKEN: §
Set-Cookie: auth_token=¤; Path=/; HttpOnly
headers={"Authorization": "Token ¶"}
req.Header.Set("X-Auth-Token", "¶")
const std::string kApiSecret{"¶"};
#define WIFI_PASSWORD "¶"
val signingKey: String = "¶"
$config['db']['password'] = '§';
define('AUTH_SALT', '§');
ENV['SECRET_KEY_BASE'] ||= '§'
SECRET_KEY: Final[str] = "¶"
const token = process.env.TOKEN ?? "¶";
new NetworkCredential("svc", "¶");
Builder::new().bearer_auth("¶").build()
smtp.login("ci", "¶")
await page.fill('#password', '§');
CREATE LOGIN app WITH PASSWORD = N'§', CHECK_POLICY = OFF;
UPDATE settings SET api_token='§' WHERE id=1;
keytool -list -keystore a.jks -storepass §
openssl rsa -in a.pem -passin pass:§
az login --service-principal -u app -p § --tenant t
htpasswd -b users.txt ada §
vault login §
npm config set //registry.example.com/:_authToken §
ConvertTo-SecureString "¶" -AsPlainText -Force
helm install shop . --set db.auth.password=§,replicas=2
requirepass §
ok so the new secret for the billing webhook should be § (rotate it later)
my password's § btw
Log in as admin with password § and open the settings.
§ is the production API key, keep it safe
Token (read-only): §
- Staging credentials: deploy / §
error: invalid API key "¶" for project shop
请用这个令牌 § 登录
新しいパスワードを「§」に変更しました
관리자 토큰: §
NEXTAUTH_SECRET="¶"
ELASTIC_PASSWORD_OLD = §
TF_VAR_cloudflare_api_token=§ terraform apply
sudo -E env RESTIC_PASSWORD='§' restic snapshots
[Environment]::SetEnvironmentVariable("NUGET_API_KEY", "¶", "User")
Environment="MINIO_ROOT_PASSWORD=¶"
echo "SESSION_SECRET=¶" >> .env.local
+DATADOG_APP_KEY=§
.env.production:12:MAILER_PASSWORD=§
ARG NPM_TOKEN=§
ansible_become_pass: §
with:⏎  repo-token: '§'⏎  days: 30
basic_auth:⏎  username: prom⏎  password: "¶"
registry = { url = "https://r.example.com", token = "¶" }
db.default.password="¶"
{⏎  "clientId": "shop",⏎  "clientSecret": "¶"⏎}
{"env":{"BRAVE_API_KEY":"¶"},"command":"npx"}
body: "{\"refresh_token\": \"§\"}"
<ApiSecret type="text">‡</ApiSecret>
<input type="password" name="pw" value="‡">
<wsse:Password>‡</wsse:Password>
default login anonymous password §
npmAuthToken: §
Data Source=db,1433;Initial Catalog=shop;UID=sa;PWD=§;
Endpoint=sb://bus.example.net/;SharedAccessKeyName=root;SharedAccessKey=§
cache.example.net:6380,password=§,ssl=True
mysql+pymysql://root:§@10.0.0.5/shop?charset=utf8mb4
pip install --index-url https://__token__:¤@pkgs.example.com/simple shop
HTTPS_PROXY=http://ada:¤@proxy:3128
wss://rt.example.com/socket?vsn=2&apikey=¤
curl -d 'grant_type=client_credentials&client_secret=¤' https://id.example.com
> Ocp-Apim-Subscription-Key: §
Proxy-Authorization: Bearer §
curl -b "csrftoken=¤" https://example.com
self._api_secret = "¶"
app.config["SECRET_KEY"] = "¶"
psycopg.connect(host="db", password="¶", dbname="shop")
props.put("ssl.keystore.password", "¶");
public string AccessToken { get; set; } = "¶";
static const char *password = "¶";
cfg := Config{User: "app", Password: "¶"}
config :shop, api_key: "¶"
localStorage.setItem('authToken', '§')
builder.withSecretKey("¶").region("eu")
requests.get(url, auth=("ci", "¶"))
ALTER ROLE app ENCRYPTED PASSWORD '§' VALID UNTIL 'infinity';
SET PASSWORD FOR 'app'@'localhost' = '§';
sqlcmd -S db -U sa -P '§' -Q "select 1"
wget --http-user=ci --http-password=§ https://example.com/a
twine upload -u __token__ -p § dist/*
rabbitmqctl change_password app §
fly secrets set SIGNING_SECRET=§ --app shop
git config --global github.token §
nmcli dev wifi connect Office password "¶"
You can use this API key for now: §
The staging database's password was reset to "¶" this morning.
wifi password - §
Thanks! The token I generated is `§`, it expires on Friday.
user: ada, pass: §
生产环境的 API 密钥：§
把密码改成§就可以了
アクセストークンは§を使ってください
API 키는 §입니다
"""

LAID_OUT = """
## Staging password⏎⏎```⏎§⏎```
## Staging password⏎⏎§
## API key⏎⏎§
**Database password**⏎⏎`§`
Password:⏎⏎```text⏎§⏎```
- Password:⏎  - §
| User | Password |⏎|---|---|⏎| admin | `§` |
db.internal:5432:shop:app:§
openssl enc -aes-256-cbc -k § -in dump.sql
Log in to staging as admin / §
mysql.connect('db','root','§')
"""

# Never tune on these: they give the figure for forms that the rules have not seen.
HELD_OUT = """
### Grafana admin password (prod)⏎⏎    §
Deploy token⏎------------⏎⏎§
# Secrets⏎⏎## Stripe⏎⏎~~~⏎§⏎~~~
The Redis password is below.⏎⏎```⏎§⏎```
> **Client secret:**⏎> §
1. Open the console⏎2. Enter this passphrase:⏎⏎   ```⏎   §⏎   ```
* Passwords⏎    * staging: §⏎    * production: ask Ada
Service | API token | Owner⏎--- |---| ---⏎billing | § | Ada
| Setting | Value |⏎|---|---|⏎| Password | § |
| Host | Login | Pwd |⏎|:---|---|---|⏎| a | root | none |⏎| b | root | **§** |
## 数据库密码⏎⏎§
<summary>Root password</summary>⏎⏎§
SMTP password⏎: §
## Access token⏎⏎Rotated monthly.⏎⏎`§`
echo '*:*:*:postgres:§' >> ~/.pgpass
Sign in with qa@shop.test / § on the demo site.
ftp.login("backup", "§")
DriverManager.getConnection(url, "sa", "§");
openssl rsa -in key.pem -passin pass:§
htpasswd -b .htpasswd ada §
"""


def samples(forms, random, each):
    """Yield (form, kind, text, secret as written). Chosen passwords go where a password does."""
    for form in forms.strip().splitlines():
        mark = next(mark for mark in "§¶¤‡" if mark in form)
        for kind, draw in KINDS.items():
            if kind.startswith("pass") and not _takes(form, kind):
                continue
            for _ in range(each):
                secret = draw(random)
                if not any(f"{q}{mark}{q}" in form for q in "\"'`"):
                    secret = secret.replace(" ", "-")
                if "---|" in form:
                    secret = secret.replace("|", r"\|")
                secret = {
                    "§": secret,
                    "¶": json.dumps(secret)[1:-1],
                    "¤": quote(secret, safe=""),
                    "‡": escape(secret, {'"': "&quot;"}),
                }[mark]
                yield form, kind, form.replace("⏎", "\n").replace(mark, secret), secret


def _takes(form, kind):
    words = ("pass", "pwd", "identified", "密码", "パスワード", "비밀번호")
    words += (":§@", ":¤@", " -p", " -a ")
    if kind != "passphrase":
        words += ("secret", "key", "token", "admin:")
    return any(word in form.lower() for word in words)


def is_gone(secret, form, clean):
    """Whether no four characters in a row are left of it, other than those the form itself has."""
    pieces = {secret[at : at + 4] for at in range(len(secret) - 3)}
    around = form + " [redacted password] [redacted secret] [redacted random text] token] key]"
    return not any(piece in clean and piece not in around for piece in pieces)

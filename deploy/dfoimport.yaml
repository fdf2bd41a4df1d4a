# The configuration of one institution. A setting that is commented out shows its default, or an example.
# Paths are relative to this file. A secret is file:PATH, env:NAME or plaintext:VALUE, and a URL may be too.
# Test it with `dfoimport check`.

profile: profile/profile.yaml
database: file:secrets/database # postgres://dfoimport:PASSWORD@db.example.org/dfoimport?sslmode=verify-full
redis: redis://127.0.0.1:6379/0

# Serves /healthz, /readyz and /metrics, without authentication.
#listen: 127.0.0.1:9464
#log_format: text

broker:
  url: file:secrets/broker # amqps://USER:PASSWORD@mq.example.org/VHOST
  # With true, the two exchanges, the two queues and their bindings are made if they are missing.
  #declare: false
  #events_exchange: exchange1
  #delayed_exchange: exchange2
  #consumer_queue: dfo_sap_queue
  #scheduler_queue: scheduling_queue
  #tls:
  #  ca_file: secrets/ca.pem
  #  cert_file: secrets/client.pem
  #  key_file: secrets/client.key

dfo:
  url: https://gateway.example.org/lonn/v1/
  api_key: file:secrets/dfo
  # These limits are for each process.
  #concurrency: 16
  #requests_per_second: 0
  #timeout: 15s
  #employees: {path: ansatte/v2, api_key: "file:secrets/dfo-employees"}
  #positions: {path: stillinger/v2, api_key: "file:secrets/dfo-positions"}

orgreg:
  url: https://gateway.example.org/orgreg/
  api_key: file:secrets/orgreg

# How many people may be harmed in each way in 24 hours, before the rest are held.
#brake: {limit: 50}

# A time in Oslo, or off.
#sync: {nightly: "03:30"}

#retention: {journal_days: 90, version_days: 400, people_days: 400}

# Who may use the web console. The provider is Feide, unless you name another.
#console:
#  url: https://dfoimport.example.org
#  provider:
#    client_id: the-id-that-feide-gave
#    client_secret: file:secrets/feide
#  users:
#    kari@example.org: {role: operator}
#    ola@example.org: {role: viewer, units: ["15"]}

# Needed from the cutover on. Take the site's values from its cereconf.
#cerebrum:
#  database: file:secrets/cerebrum
#  write: none
#  name_order: [Override, DFO_SAP, SAP, FS, GREG, Manual]
#  precedence: {default: [200, 300]}
#  account_priorities: {ANSATT: [100, 200]}
#  account_types: true
#  employments: false
#  initial_account: bootstrap_account
#  logs: [change_log, audit_log, events, event_log]
#  reservation_group: DFO-elektroniske-reservasjoner
#  legacy_reservation_group: SAP-elektroniske-reservasjoner
#  leader_group_prefix: adm-leder-
#  extra_ids: {feide_id: FEIDE_ID}
#  mail_spreads: [exchange, imap]

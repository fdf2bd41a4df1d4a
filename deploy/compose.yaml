# The daemon's configuration inside docker-compose.yml. Its passwords are for that invented university only.
profile: profile/profile.yaml
database: postgres://dfoimport:example@postgres/dfoimport?sslmode=disable
redis: redis://redis:6379/0
listen: 0.0.0.0:9464
broker:
  url: amqp://dfoimport:example@rabbitmq/
  declare: true
dfo:
  url: http://simulator:9465/lonn/v1/
  api_key: plaintext:simulated-dfo-key
orgreg:
  url: http://simulator:9465/orgreg/
  api_key: plaintext:simulated-orgreg-key

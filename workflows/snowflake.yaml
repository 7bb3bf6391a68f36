# The stock profile and the profile by year, for a Snowflake service that OpenMetadata has ingested.
#
#   year-profiler setup -c snowflake.yaml     once, with OPENMETADATA_ADMIN_TOKEN set
#   year-profiler doctor -c snowflake.yaml    checks it all, and proposes year columns
#   metadata profile -c snowflake.yaml
#
# OpenMetadata fills each variable in from the environment, so this file holds no secret.
source:
  type: snowflake
  serviceName: "${OPENMETADATA_SERVICE}"
  # Remove serviceConnection to use the one that the catalog stores for the service.
  serviceConnection:
    config:
      type: Snowflake
      account: "${SNOWFLAKE_ACCOUNT}"
      username: "${SNOWFLAKE_USER}"
      role: "${SNOWFLAKE_ROLE}" # needs SELECT; for drafts also the database role SNOWFLAKE.CORTEX_USER
      warehouse: "${SNOWFLAKE_WAREHOUSE}"
      # The PEM key on one line, with \n for each line end:
      #   export SNOWFLAKE_PRIVATE_KEY="$(awk '{printf "%s\\n", $0}' rsa_key.p8)"
      privateKey: "${SNOWFLAKE_PRIVATE_KEY}"
      snowflakePrivatekeyPassphrase: '${SNOWFLAKE_PRIVATE_KEY_PASSPHRASE}' # set it empty if the key has none
  sourceConfig:
    config:
      type: Profiler
      threadCount: 1 # as OpenMetadata advises for Snowflake
      # schemaFilterPattern:
      #   includes: [SALES]

processor:
  type: orm-profiler
  config:
    yearProfile: # every key is in docs/settings.md
      # Profile each table by the column that looks most like its date. Remove this to profile only what is tagged.
      guessYearColumn: true
      # tables:
      #   SALES.ORDERS:
      #     yearColumn: O_ORDERDATE
      #   LEGACY_EVENTS:
      #     yearColumn: EVENT_DAY
      #     yearFormat: "%d.%m.%Y"
      # dryRun: true # log the SQL, sizes and number of prompts; scan and write nothing
      # notify: ["${SLACK_URL}"] # a digest of each run's news; needs the extra `notify`
      # budget:
      #   maxScans: 1000
      # report:
      #   html: year-profile.html

sink:
  type: metadata-rest
  config: {}

workflowConfig:
  loggerLevel: INFO
  openMetadataServerConfig:
    hostPort: "${OPENMETADATA_URL}" # ends in /api
    authProvider: openmetadata
    securityConfig:
      jwtToken: "${OPENMETADATA_TOKEN}" # profiler-bot's

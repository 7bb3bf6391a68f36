# Snowflake's sample TPC-H orders and line items by year, with the connection that the catalog stores.
# Only OpenMetadata's own keys are used: partitionConfig names each year column.
source:
  type: snowflake
  serviceName: "${OPENMETADATA_SERVICE}"
  sourceConfig:
    config:
      type: Profiler
      threadCount: 1 # as OpenMetadata advises for Snowflake
      databaseFilterPattern:
        includes: [SNOWFLAKE_SAMPLE_DATA$]
      schemaFilterPattern:
        includes: [TPCH_SF1$]
      tableFilterPattern:
        includes: [ORDERS$, LINEITEM$]

processor:
  type: orm-profiler
  config:
    tableConfig:
      # With no interval, the stock profile covers the whole table. With one, it covers that window; we read every year.
      - fullyQualifiedName: "${OPENMETADATA_SERVICE}.SNOWFLAKE_SAMPLE_DATA.TPCH_SF1.ORDERS"
        partitionConfig:
          partitionIntervalType: TIME-UNIT
          partitionColumnName: O_ORDERDATE
      - fullyQualifiedName: "${OPENMETADATA_SERVICE}.SNOWFLAKE_SAMPLE_DATA.TPCH_SF1.LINEITEM"
        partitionConfig:
          partitionIntervalType: TIME-UNIT
          partitionColumnName: l_shipdate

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

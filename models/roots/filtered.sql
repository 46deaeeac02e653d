-- One row per cleaned document: the filters that it fails, and those that could not be run on it.
{{ config(scope='shard') }}

select doc_id, failed_rules(checks) as reasons, rules_not_run(checks) as not_run
from {{ ref('checks') }}

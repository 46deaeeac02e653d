-- One row per document that takes part in deduplication within its collection.
{{ config(scope='shard', materialized='view') }}

select doc_id
from {{ ref('filtered') }}
where {{ sql("is_in_language and 'low_quality' not in reasons" if var('deduplicate_first') else 'len(reasons) = 0') }}

-- One row per document that is left for exact deduplication.
{{ config(scope='shard', materialized='view') }}

select doc_id
from {{ ref('clean') }}
{% if var('by_url') %}
anti join (from {{ ref('url_duplicates') }} where may_be_in_shard(doc_id)) using (doc_id)
{% endif %}

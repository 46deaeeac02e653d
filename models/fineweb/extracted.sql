-- One row per document that passes the URL rules and has text.
{{ config(scope='shard', materialized='view') }}

select doc_id, url, collection, text
from {{ ref('raw.documents') }}
where failure is null and doc_id in (select urls.doc_id from {{ ref('urls') }} as urls where len(urls.reasons) = 0)

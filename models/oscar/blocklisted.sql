-- One row per document: whether its URL is on the blocklist.
{{ config(scope='shard') }}

select
    doc_id,
    {% if var('blocklist') %}
    is_blocklisted(parts, {{ blocklist(var('blocklist'), var('blocklist_categories')) }}) as is_adult
    {% else %}
    {{ not_run('adult', 'no blocklist was given (--blocklist)') }} as is_adult  -- null if not run
    {% endif %}
from (select doc_id, parse_url(url) as parts from {{ ref('raw.documents') }})

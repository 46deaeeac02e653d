-- One row per document that passes the filters only thanks to post-scraping: the rule that would have dropped it.
{{ config(scope='shard') }}

select
    doc_id,
    any_value(reason) filter (where post_scraping = 'none') as reason,
    if(bool_or(post_scraping = 'short_lines' and reason is null), 'short_lines', 'both') as rescued_by
from {{ ref('verdicts') }}
group by doc_id
having bool_or(post_scraping = 'none' and reason is not null) and bool_or(post_scraping = 'both' and reason is null)

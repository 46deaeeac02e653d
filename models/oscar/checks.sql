-- One row per trimmed document: the two rules that are plain thresholds, for `explain` and the explorer.
{{ config(scope='shard', materialized='view') }}

select
    doc_id,
    votes.language,
    [
        {% if var('length_filter') == 'code' %}
        check_between('long_share', long_chars / all_chars, {{ var('min_long_share') }}, null),
        {% else %}
        check_between('long_line_share', long_lines / line_count, 0.5, null),
        {% endif %}
        check_between(
            'document_confidence',
            if(is_multilingual, null, confidence),
            {{ var('min_document_confidence') }}::float,
            null
        )
    ] as checks
from {{ ref('bins') }}
left join {{ ref('votes') }} as votes using (doc_id)

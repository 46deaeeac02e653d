-- One row per document read: whether it is kept, and why not.
{{ config(scope='shard') }}

with judged as (
    select
        doc_id,
        {% if var('deduplicate') %}
        if(signals.chars <= {{ var('repeated_min_document_chars') }}, near.duplicate_of, null) as duplicate_of,
        is_blank(cut.text) as is_cut_away,
        {% else %}
        null::bigint as duplicate_of,
        false as is_cut_away,
        {% endif %}
        earlier.reasons || coalesce(filtered.reasons, if(len(earlier.reasons) = 0, ['no_text'], [])) as reasons,
        filtered.not_run
    from {{ sources.reasons_so_far(var('source')) }} as earlier
    left join {{ ref('filtered') }} as filtered using (doc_id)
    {% if var('deduplicate') %}
    left join {{ ref('signals') }} as signals using (doc_id)
    left join (from {{ ref('near_duplicates') }} where may_be_in_shard(doc_id)) as near using (doc_id)
    left join {{ ref('repeated_texts') }} as cut using (doc_id)
    {% endif %}
),

listed as (
    select * replace (
        reasons || compact([
            case when duplicate_of is not null then 'near_duplicate' when is_cut_away
                then 'only_repeated_substrings' end
        ]) as reasons
    )
    from judged
)

select
    doc_id,
    len(reasons) = 0 as kept,
    reasons,
    not_run,  -- the filters that lacked a list, a model or a cutoff for its language
    duplicate_of
from listed

-- One row per cleaned document: each rule with its value and bounds. One that lacks either is not run.
{{ config(scope='shard', materialized='view') }}

with bounded as (
    select signals.*, cutoffs.* exclude (language)
    from {{ ref('signals') }} as signals
    inner join {{ ref('cutoffs') }} as cutoffs
        on cutoffs.language = if(signals.language in (select language from {{ ref('cutoffs') }}), signals.language,
            'default')
)

select
    doc_id,
    language,
    [
        check_between('word_count', word_count, min_word_count, max_word_count),
        check_between('char_repetition', char_repetition, null, max_char_repetition),
        check_between('word_repetition', word_repetition, null, max_word_repetition),
        check_between('special_chars', special_chars, null, max_special_chars),
        check_between('closed_class', closed_class, min_closed_class, null),
        check_between('flagged_words', flagged_words, null, max_flagged_words),
        check_between('language_score', language_score, min_language_score, null),
        check_between('perplexity', perplexity, null, max_perplexity)
    ] as checks
from bounded

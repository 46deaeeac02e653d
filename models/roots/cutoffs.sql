-- One row per language, and `default` for all others: the cutoffs in force. Changing one reads no text.
{{ config(unique='language') }}
{% set bounds = [
    'min_word_count', 'max_word_count', 'max_char_repetition', 'max_word_repetition', 'max_special_chars',
    'min_closed_class', 'max_flagged_words', 'min_language_score', 'max_perplexity'
] %}

with published as (
    select *{% if not var('closed_class_lists') %} replace (min_stopwordsiso as min_closed_class){% endif %}
    from {{ ref('published_cutoffs') }}
),

own as {{ numbers_file(var('cutoffs'), 'language', bounds) }}

select
    {% for bound in bounds %}
    coalesce(own.{{ bound }}, published.{{ bound }}, own_default.{{ bound }}, usual.{{ bound }})::double as {{ bound }},
    {% endfor %}
    coalesce(own.language, published.language) as language
from published
full join own on published.language = own.language
left join own as own_default on own_default.language = 'default'
left join published as usual on usual.language = 'default'
order by coalesce(own.language, published.language)

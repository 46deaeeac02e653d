-- One row per likely document: what the filters look at. Those that follow C4 see the text that it leaves.
{{ config(scope='shard') }}
{% set has_c4 = 'c4' in var('filters') %}

with measured as materialized (
    select
        doc_id,
        {% if has_c4 %}
        lorem_ipsum_lines,
        curly_bracket_lines,
        {{ web.signals_of('c4.text', 0) }} as after_c4,
        {% endif %}
        {{ web.signals_of('likely.text') }} as signals,
        {{ web.stop_words_in('likely.text') }} as unspaced_stop_words
    from {{ ref('likely') }} as likely
    {% if has_c4 %}inner join {{ ref('c4') }} as c4 using (doc_id){% endif %}
)

select
    doc_id,
    {% if has_c4 %}
    lorem_ipsum_lines,
    curly_bracket_lines,
    {% endif %}
    signals.* replace (
        {% for name in ['sentences', 'line_punct_ratio', 'short_line_ratio', 'char_dup_ratio', 'list_ratio']
            if has_c4 %}
        after_c4.{{ name }} as {{ name }},
        {% endfor %}
        greatest(signals.stop_words, unspaced_stop_words) as stop_words
    )
from measured

-- The Fine PT-PT paper's audits. Each runs models, named with commas between them, on a seeded sample.

-- The names in a text with commas between them.
create macro model_names(models) as
list_filter(list_transform(string_split(models, ','), lambda name: trim(name)), lambda name: name != '');

-- An aggregate: so many of its ids, the same for the same seed.
create macro sampled(doc_id, most, seed) as arg_min(doc_id, md5_number_lower(seed || ':' || doc_id), most);

-- So many of a recipe's documents.
create macro sample_of(of_recipe, most, seed) as table
select doc_id, url, text
from query_table(of_recipe || '.documents')
where doc_id in (select unnest(sampled(doc_id, most, seed)) from query_table(of_recipe || '.documents'));

-- Wilson's interval at 95%: its lower end for a side of -1, and its upper for 1.
create macro wilson_bound(share, size, side) as
(share + 1.9208 / size + side * 1.96 * sqrt(share * (1 - share) / size + 0.9604 / size / size)) / (1 + 3.8416 / size);

-- Classifiers spell their labels in many ways.
create macro variety_of(label) as
case
    when regexp_full_match(label, '(?i)(pt[-_])?br') then 'PT-BR'
    when regexp_full_match(label, '(?i)(pt[-_])?pt') then 'PT-PT'
    else error('The label ' || coalesce(label, 'null') || ' names no variety of Portuguese, as PT-PT or BR would.')
end;

create macro report_variety(
    of_recipe, models := 'hf://liaad/PtVId,hf://bastao/PeroVaz_PT-BR_Classifier', most := 1000, seed := 0
) as table
with labelled as materialized (
    select doc_id, model, (classify(text, model)).label as label
    from sample_of(of_recipe, most, seed)
    cross join (select unnest(model_names(models)) as model)
),

shares as (
    select model, variety, count(distinct doc_id) as documents, avg((variety_of(label) = variety)::int) as share
    from labelled
    cross join (values ('PT-PT'), ('PT-BR')) as known (variety)
    group by variety, rollup (model)
)

select
    coalesce(model, 'mean') as classifier,
    variety,
    documents,
    share,
    greatest(wilson_bound(share, documents, -1), 0) as share_from,
    least(wilson_bound(share, documents, 1), 1) as share_to
from shares
order by model asc nulls last, variety desc;

create macro report_predictability(
    of_recipe, models := 'hf://openai-community/gpt2', most := 50, seed := 0, chars := 2000, of_input := 'raw'
) as table
with members as (
    select doc_id, unnest(if(kept, compact([tier || ' tier', 'final corpus']), [stage_of(reasons[1])])) as part
    from query_table(of_recipe || '.verdicts')
),

chosen as materialized (
    select part, unnest(sampled(doc_id, most, seed)) as doc_id from members where part != 'extraction' group by part
),

-- The text as it stood when it was dropped or kept. What post-scraping emptied is taken as it was before.
texts as (
    select doc_id, left(coalesce(redacted.text, nullif(scraped.text, ''), original.text), chars) as text
    from (from query_table(of_input || '.documents') semi join chosen using (doc_id)) as original
    left join (from query_table(of_recipe || '.scraped') semi join chosen using (doc_id)) as scraped using (doc_id)
    left join (from query_table(of_recipe || '.redacted') semi join chosen using (doc_id)) as redacted using (doc_id)
),

predicted as materialized (
    select doc_id, model, strlen(text) as size, predict_tokens(text, model) as result
    from texts
    cross join (select unnest(model_names(models)) as model)
    where text != ''
)

select
    model,
    part,
    count(*) as documents,
    sum(result.bits) / sum(size) as bits_per_byte,
    sum(result.correct) / sum(result.tokens) as top_1_accuracy
from chosen
inner join predicted using (doc_id)
left join (select distinct stage as part, stage_no from query_table(of_recipe || '.funnel')) using (part)
group by model, part, stage_no
order by model asc, stage_no asc nulls last, part desc;

-- One row per model and sampled document that is long enough: how it goes on, and how the model goes on.
create macro continuations(
    of_recipe, models := 'hf://openai-community/gpt2', most := 200, seed := 0, prompt_tokens := 50, new_tokens := 50
) as table
with continued as materialized (
    select model, doc_id, url, continue_text(text, model, prompt_tokens, new_tokens) as result
    from sample_of(of_recipe, most, seed)
    cross join (select unnest(model_names(models)) as model)
)

select
    model,
    doc_id,
    url,
    result.*,
    longest_shared_words(result.generated, result.original) as verbatim_words,
    bleu(result.generated, result.original) as bleu_4
from continued
where result is not null;

create macro report_memorisation(
    of_recipe, models := 'hf://openai-community/gpt2', most := 200, seed := 0, prompt_tokens := 50, new_tokens := 50
) as table
select
    model,
    verbatim_words,
    count(*) as documents,
    sum(documents) over (partition by model order by verbatim_words) / sum(documents) over (partition by model)
        as share_so_far,
    avg(bleu_4) as mean_bleu_4,
    max(bleu_4) as highest_bleu_4,
    first(doc_id order by bleu_4 desc, doc_id asc) as doc_id
from continuations(of_recipe, models, most, seed, prompt_tokens, new_tokens)
group by model, verbatim_words
order by model, verbatim_words;

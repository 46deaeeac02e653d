-- The analyses of the OSCAR paper. Each takes a recipe's name, so that it reads whichever tables are built.

-- The bounds are ours: the paper gives none.
create macro resource_tier(bytes) as case when bytes >= 1e10 then 'high' when bytes >= 1e8 then 'mid' else 'low' end;

-- What the two reports on annotations count.
create macro annotation_counts(of_recipe) as table
with sizes as (
    select language, resource_tier(sum(bytes)) as tier, count(*) as total
    from query_table(of_recipe || '.kept')
    group by language
),

found as (
    select language, annotation, count(*) as documents
    from (select language, unnest(annotations) as annotation from query_table(of_recipe || '.kept'))
    group by all
)

select language, tier, annotation, coalesce(documents, 0) as documents, total
from sizes
cross join (select distinct annotation from found)
left join found using (language, annotation);

create macro report_annotations(of_recipe) as table
select language, annotation, documents / total as share
from annotation_counts(of_recipe)
order by total desc, language asc, annotation asc;

create macro report_annotation_tiers(of_recipe) as table
select tier, annotation, sum(documents) / sum(total) as share
from annotation_counts(of_recipe)
group by tier, annotation
order by list_position(['high', 'mid', 'low'], tier), annotation;

create macro report_multilingual(of_recipe) as table
select
    array_to_string(list_sort(list_distinct(list_transform(line_languages, lambda one: one.language))), ' ')
        as languages,
    count(*) as documents
from query_table(of_recipe || '.kept')
where language = 'multi'
group by all
order by documents desc, languages asc;

create macro report_minority_lines(of_recipe) as table
select
    lines.language || ' in ' || kept.language as lines_of,
    count(*) as lines,
    sum(voting_bytes)::bigint as bytes
from query_table(of_recipe || '.line_languages') as lines
inner join query_table(of_recipe || '.kept') as kept using (doc_id)
where lines.language != kept.language and kept.language != 'multi'
group by all
order by bytes desc, lines_of asc;

create macro report_lengths(of_recipe) as table
select
    if(len(annotations) = 0, 'clean', 'annotated') as kind,
    count(*) as documents,
    avg(bytes) as mean_bytes,
    stddev_pop(bytes) as deviation_bytes
from query_table(of_recipe || '.kept')
group by all
order by kind desc;

create macro report_adult_domains(of_recipe) as table
select host_of(url) as domain, language, count(*) as documents
from query_table(of_recipe || '.documents')
where list_contains(annotations, 'adult')
group by all
order by documents desc, domain asc, language asc;

create macro report_tiny_sizes(of_recipe, step := 100, most := 2000) as table
select least(bytes // step * step, most) as from_bytes, count(*) as documents
from query_table(of_recipe || '.kept')
where list_contains(annotations, 'tiny')
group by all
order by from_bytes;

create macro report_topics(of_recipe, terms := 'covid,election,climate,football,inflation') as table
with counted as (
    select unnest(list_filter(string_split(lower(terms), ','), lambda one: contains(plain, one))) as term
    from (select lower(text) as plain from query_table(of_recipe || '.documents'))
)

select term, count(counted.term) as documents
from (select unnest(string_split(lower(terms), ',')) as term)
left join counted using (term)
group by term
order by documents desc, term asc;

create macro report_tiny_languages(of_recipe, most_documents := 10) as table
with few as (
    select doc_id, language, count(*) over (partition by language) as documents
    from query_table(of_recipe || '.documents')
    qualify documents <= most_documents and row_number() over (partition by language order by hash(doc_id)) <= 2
)

select few.language, documents, url, left(text, 160) as opening
from few
inner join query_table(of_recipe || '.documents') using (doc_id)
order by documents, few.language, doc_id;

-- Power for a busy core with its share of memory: the paper's 270 W over its 32 cores. The rest is the paper's too.
create macro report_energy(
    of_recipe, watts_per_core := 8.44, pue := 1.58, grams_per_kwh := 38.64, of_meta := 'meta'
) as table
select
    sum(seconds) / 3600 as core_hours,
    watts_per_core::double as watts,
    pue::double as overhead,
    core_hours * watts * overhead / 1000 as kwh,
    grams_per_kwh::double as grams_co2_per_kwh,
    kwh * grams_co2_per_kwh as grams_co2
from query_table(of_meta || '.timings')
where split_part(model, '.', 1) in (
    select unnest(own.built_on) from query_table(of_meta || '.recipes') as own where own.recipe = of_recipe
);

create table if not exists governed_task (
	id text primary key,
	application text not null,
	name text not null,
	pool text not null,
	arguments text not null,
	context text not null,
	submitted_at integer not null,
	attempts integer not null,
	last_error text,
	owner text,
	due_at integer
);

create index if not exists governed_task_due on governed_task (application, name, pool, due_at);

create table if not exists governed_task_schema (version integer primary key);

insert into governed_task_schema (version) values (1) on conflict do nothing;

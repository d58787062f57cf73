DROP TABLE events_0;

"""From samples to base state, contacts, torques and forces."""

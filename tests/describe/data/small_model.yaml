# Answers of SmolLM2-360M-Instruct, word for word, each with the objection that it must get.
- table: portal_rodents
  column: record_id
  metrics: {min: 1, max: 35549}
  answer: The "portal_rodents" table contains a column named "month" that stores the month of each data entry, with values ranging from 1 to 12.
  objection: keep to a range
- table: portal_rodents
  column: plot_id
  answer: The "portal_rodents" table contains a column named "plot_id" with a "BIGINT" type, representing a unique identifier for each plot in the catalog.
  objection: are unique
- table: portal_rodents
  column: species_id
  answer: The "species_id" column in the "portal_rodents" table refers to a unique identifier for each species within the catalog, with values repeating for different species.
  objection: are unique
- table: portal_rodents
  column: sex
  answer: The "portal_rodents" table contains a column named "sex" with a type of "VARCHAR" and a length of 0 to 1, shaped like "A" (A for capitals, a for small letters, 9 for digits).
  objection: longer than
- table: portal_rodents
  column: hindfoot_length
  answer: The "hindfoot_length" column in the "portal_rodents" table represents the length of the hindfoot in centimeters, with a null value indicating a missing or unknown measurement.
  objection: unit (centimetres)
- table: portal_rodents
  column: weight
  answer: The "weight" column in the "portal_rodents" table represents the average weight of rodents in pounds for each month, with a null value indicating a month with no data.
  objection: unit (pounds)
- table: epa_vehicles
  column: make
  metrics: {kind: text, min_length: 3, max_length: 34}
  answer: The "make" column represents the manufacturer of the vehicle, with values repeating and a length of 3 to 34.
  objection: states a number
- table: epa_vehicles
  column: cyl
  metrics: {distinct_count: 9}
  answer: The "cyl" column in the "epa_vehicles" table represents the number of cylinders in each vehicle, with a repeating pattern of 9 different values.
  objection: states a number
- table: epa_vehicles
  column: displ
  answer: The "displ" column in the "epa_vehicles" table represents the displacement of vehicles in cubic meters, a unique identifier and a repeating null value.
  objection: are unique
- table: epa_vehicles
  column: displ
  answer: The "displ" column in the "epa_vehicles" table represents the displacement of vehicles in cubic meters. It is a numerical column with a single value, which is the displacement of a vehicle.
  objection: one statement
- table: epa_vehicles
  column: hwy
  answer: The "hwy" column in the "epa_vehicles" table represents the highway weight of vehicles, which is a measure of the vehicle's weight in pounds.
  objection: unit (pounds)
- table: atlantic_storms
  column: pressure
  answer: The Atlantic Storms table contains a column named "pressure" with a value range of 0 to 10000, representing the atmospheric pressure of the storm.
  objection: a number

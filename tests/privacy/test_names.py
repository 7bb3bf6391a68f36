"""Which names of columns and of tags are taken for personal."""

import pytest

from year_profiler.plan.personal_names import PersonalNames, is_personal_tag

TEXTS = """email E-Mail customerEmail CUSTOMEREMAIL email_address_2 phone c_phone home_phone_no Téléphone ssn SSN_LAST_4
    social_security_number passport_no card_number creditCardNumber IBAN first_name LASTNAME customer_name full_name
    employee_middle_name username address billing_address_line_1 ip_address client_ip gender race race_code ethnicity
    religion diagnosis_code date_of_birth password_hash api_key"""
HARMLESS_TEXTS = """town city product_name product_full_name product_family_name name street_name brand_name
    parent_name file_name email_status email_campaign_name phone_model phone_type card_type race_track address_type
    salary_period zip_code ship_mode description account_number essex_office tip grace"""


@pytest.mark.parametrize(
    ("kind", "names", "is_personal"),
    [
        ("text", TEXTS, True),
        ("text", HARMLESS_TEXTS, False),
        ("integer", "salary base_salary_usd salary2024 hourly_wage phone card_no ssn birth_year", True),
        ("integer", "price phone_price emails email_count n_phones avg_salary mobile pay income bonus name", False),
        ("date", "dob birthDate DATE_OF_BIRTH", True),
        ("date", "email_sent_on race_date salary_review_date", False),
        ("boolean", "email has_phone is_email_verified", False),
    ],
)
def test_names(kind, names, is_personal):
    assert [name for name in names.split() if bool(PersonalNames("t", [name]).what(name, kind)) != is_personal] == []


@pytest.mark.parametrize(
    ("table", "columns", "personal"),
    [
        ("hr.staff", "name street income town", "name street income"),
        ("CUSTOMERS", "c_name", "c_name"),
        ("export", "name salary", "name salary"),
        ("export", "name email", "name email"),
        ("products", "name price supplier_email", "supplier_email"),
        ("customer_orders", "name street", ""),
        ("trees", "name street genus family_name", ""),
        ("intakes", "animal_id name sex dob owner_phone", "owner_phone"),
    ],
)
def test_some_names_are_personal_only_among_people(table, columns, personal):
    names = PersonalNames(table, columns.split())
    assert [name for name in columns.split() if names.what(name, "text")] == personal.split()


def test_tags():
    personal = """PII.Sensitive PersonalData.Personal PersonalData.SpecialCategory PRIVACY_CATEGORY.QUASI_IDENTIFIER
        SEMANTIC_CATEGORY.EMAIL General.PhoneNumber General.Person Compliance.GDPR contains_pii.true Governance.PHI"""
    others = "PII.NonSensitive PII.None contains_pii.false Tier.Tier1 General.DateTime Privacy.Public Finance.Revenue"
    assert [tag for tag in (*personal.split(), *others.split()) if is_personal_tag(tag)] == personal.split()

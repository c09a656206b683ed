import { fold } from './word-list.ts';

const listed = (names: string): string[] => names.split(/\s+/).map((name) => name.replaceAll('_', ' '));

const REGIONS =
  listed(`US USA UK America England Scotland Wales Holland Europe Asia Africa Alabama Alaska Arizona Arkansas California
  Colorado Connecticut Delaware Florida Hawaii Idaho Illinois Indiana Iowa Kansas Kentucky Louisiana Maine Maryland Massachusetts
  Michigan Minnesota Mississippi Missouri Montana Nebraska Nevada New_Hampshire New_Jersey New_Mexico North_Carolina North_Dakota Ohio
  Oklahoma Oregon Pennsylvania Rhode_Island South_Carolina South_Dakota Tennessee Texas Utah Vermont Virginia Wisconsin Wyoming Ontario
  Quebec Alberta British_Columbia Bavaria Catalonia Tuscany Queensland`);

/** Large towns that give their name to no time zone. */
const TOWNS =
  listed(`NYC New_York_City San_Francisco San_Diego San_Jose Seattle Portland Boston Austin Dallas Houston Atlanta Miami
  Philadelphia Pittsburgh Baltimore Washington Nashville Minneapolis Las_Vegas New_Orleans Salt_Lake_City Oakland Brooklyn Orlando Montreal
  Ottawa Calgary Manchester Birmingham Leeds Liverpool Bristol Edinburgh Glasgow Cardiff Belfast Oxford Cambridge Cork Porto Braga Barcelona
  Valencia Seville Bilbao Lyon Marseille Toulouse Bordeaux Munich Hamburg Frankfurt Cologne Stuttgart Leipzig Dresden Milan Turin Naples
  Venice Bologna Geneva Basel Bern Rotterdam Utrecht Antwerp Ghent Gothenburg Bergen Aarhus Krakow Gdansk Wroclaw Brno Kyiv Ankara Tel_Aviv
  Abu_Dhabi Delhi New_Delhi Mumbai Bangalore Bengaluru Hyderabad Chennai Pune Kolkata Beijing Shenzhen Guangzhou Osaka Kyoto Busan Hanoi
  Canberra Wellington Cape_Town Rio_de_Janeiro Buenos_Aires Medellin Guadalajara`);

type Size = 'region' | 'town';
let known: Map<string, Size> | undefined;

/** The runtime already knows the countries, and a town for each time zone. */
function gather(): Map<string, Size> {
  const countries = new Intl.DisplayNames('en', { type: 'region', fallback: 'none' });
  const letters = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'];
  const regions = letters.flatMap((first) => letters.flatMap((second) => countries.of(first + second) ?? []));
  const zones = Intl.supportedValuesOf('timeZone').filter((zone) =>
    /^(?:America|Europe|Asia|Africa|Australia)\/\w+$/.test(zone),
  );
  const towns = listed(zones.map((zone) => zone.split('/')[1]).join(' '));
  return new Map([
    ...[...towns, ...TOWNS].map((name): [string, Size] => [fold(name), 'town']),
    ...[...regions, ...REGIONS].map((name): [string, Size] => [fold(name), 'region']),
  ]);
}

/** What sort of place has this name, if a well-known one has. */
export function placeNamed(name: string): Size | undefined {
  known ??= gather();
  return known.get(fold(name));
}
